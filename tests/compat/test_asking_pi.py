"""What Pi itself is asked: whether it accepts the flags, and where npmCommand keeps packages."""

import json

import pytest

from solpi_doctor.pi.flags import without_flag
from solpi_doctor.solpi.known_bugs import release_of
from tests.support.install import SOUND_PI, Install, extension, write
from tests.support.launchers import put_on_path
from tests.support.loopback_model import ask_pi, loopback_model, use_model


def test_each_flag_that_pi_exits_on_is_named(tmp_path):
    install = Install(tmp_path, SOUND_PI)
    wrong = (["-x"], ["--tools=read,bash"], ["--agent-dir", str(install.agent)])
    for flag in wrong:
        assert "Unknown option" in install.pi("--mode", "rpc", *flag).stderr
    result = install.json("doctor", "--no-trials", "--", *(word for one in wrong for word in one))
    errors = [one for one in result.report["findings"] if one["severity"] != "info"]
    assert {one["code"] for one in errors} == {"PI_START_FAILED"}
    assert [one["subject"] for one in errors] == ["-x", "--tools and --agent-dir"]
    assert result.report["tools"]["edit"]["owner"] == "sol-pi"


@pytest.mark.parametrize(
    ("given", "flag", "left"),
    [
        ("--tools=read -t bash --tools ls", "--tools=", "-t bash --tools ls"),
        ("--host far --hosts near -x", "--host=", "--hosts near -x"),
        ("-a --model", "--model=", "-a"),
    ],
)
def test_a_refused_flag_goes_with_its_value(given, flag, left):
    assert without_flag(given.split(), flag) == left.split()


def test_a_broken_package_in_buns_global_folder(one_install):
    install = one_install
    package = install.home / ".bun/install/global/node_modules/broken"
    write(package / "package.json", {"version": "1.0.0", "pi": {"extensions": ["main.ts"]}})
    write(package / "main.ts", extension("throw new Error('no luck');"))
    put_on_path(install, "bun", '[ "$*" = "pm bin -g" ] && echo "$HOME/.bun/bin"')
    install.settings(npmCommand=["bun"], packages=[str(install.solpi), "npm:broken"])
    result = install.untouched("doctor")
    assert "no luck" in install.pi("--mode", "rpc").stderr
    assert result.codes("error") == {"EXTENSION_LOAD_FAILED"}
    assert "PACKAGE_MISSING" not in result.codes()


def test_no_install_is_advised_while_npm_command_names_no_program(one_install):
    one_install.settings(npmCommand=["no-such-manager"], packages=["npm:absent"])
    assert one_install.pi("install", "npm:absent").returncode != 0
    fix = one_install.json("doctor", "--static").finding("PACKAGE_MISSING")["fix"]
    assert "npmCommand" in fix and "pi install" not in fix


def test_a_model_of_a_type_that_pi_does_not_know(tmp_path):
    install = Install(tmp_path, "1.11.0")
    with loopback_model() as model:
        use_model(install, model, models=[{"id": "small"}, {"id": "e", "type": "embedding"}])
        assert not ask_pi(install).answered
    found = install.json("doctor", "--no-trials").finding("PI_SETTINGS_INVALID")
    assert 'must be "chat", "image" or "classifier"' in found["message"]
    lines = (install.agent / "models.json").read_text().splitlines()
    assert "embedding" in lines[found["location"]["line"] - 1]


def test_upstreams_second_package_is_not_a_missing_solpi(one_install):
    one_install.settings(packages=[str(one_install.package("sol-pi-v2", ""))])
    assert one_install.pi("--mode", "rpc", "--no-session").stderr.count("Failed to load") == 0
    found = one_install.json("doctor", "--static").finding("SOLPI_NOT_INSTALLED")
    assert "sol-pi-v2 is installed" in found["message"]
    assert "pi install" not in json.dumps(found)


def test_releases_are_known_by_their_commits():
    assert [release_of(commit) for commit in ("21956803" + "0" * 32, "0" * 40)] == ["0.1.1", None]
