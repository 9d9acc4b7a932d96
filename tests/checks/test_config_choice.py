"""`check-config` with no file named: which one takes effect, and why."""

import shutil

import pytest

from solpi_doctor.commands.check_config import check_config
from solpi_doctor.pi.target import Target
from tests.support.install import SOUND_CONFIG, STAND_IN, write
from tests.support.programs import PaperInstall


@pytest.fixture
def files(doctor):
    return PaperInstall(doctor)


def in_project(doctor, **values):
    return write(doctor.project / ".pi/sol-pi.json", SOUND_CONFIG | values)


def test_with_no_file_and_no_pi_the_defaults_apply(doctor):
    result = doctor.json("check-config")
    assert (result.status, result.codes()) == (0, {"CONFIG_NOT_FOUND"})
    assert (result.report["scope"], result.report["config"]) == ("default", None)


def test_the_global_file_and_what_it_leaves_off(doctor, files):
    result = doctor.json("check-config", "--require-all-enabled")
    assert (result.status, result.report["scope"]) == (1, "global")
    assert result.finding("MECHANISM_DISABLED")["subject"] == "evidencePreservingReducer"


def test_a_project_file_replaces_the_global_one_whole(doctor, files):
    path = write(doctor.project / ".pi/sol-pi.json", {"version": 1, "actionFusion": False})
    result = doctor.json("check-config")
    assert (result.report["scope"], result.report["config"]) == ("project", str(path))
    lost = result.finding("CONFIG_GLOBAL_OVERRIDDEN")["subject"]
    assert lost == "observationPack, onlineContextCompact"


def test_a_reducer_that_no_one_was_asked_about(doctor, files):
    in_project(doctor, evidencePreservingReducer=True)
    assert doctor.json("check-config").codes() == {"CONFIG_TRUSTED_IMPLICITLY"}
    write(doctor.agent / "trust.json", {str(doctor.root): True})
    assert doctor.json("check-config").codes() == set()


def test_only_the_file_in_effect_must_be_valid(doctor, files):
    in_project(doctor, actionFusoin=True)
    assert doctor.json("check-config").codes() == {"CONFIG_UNKNOWN_KEY"}
    result = doctor.json("check-config", "--", "--no-approve")
    assert (result.status, result.codes()) == (0, {"CONFIG_PROJECT_IGNORED"})
    assert "also invalid" in result.finding("CONFIG_PROJECT_IGNORED")["message"]


@pytest.mark.parametrize("version", ["0.85.1", "1.10.0"])
@pytest.mark.parametrize(
    ("guarded", "saved", "default", "flags", "trusted_by"),
    [
        (None, None, "ask", (), "both"),
        (None, None, "never", (), "both"),
        (None, False, "ask", (), "0.85.1"),
        (None, True, "ask", ("--no-approve",), None),
        (".agents/skills", None, "ask", (), None),
        ("home/.agents/skills", None, "ask", (), "both"),
        ("project/.pi/mcp.json", None, "ask", (), "0.85.1"),
        ("project/.pi/extensions", None, "always", (), "both"),
        ("project/.pi/extensions", True, "never", (), "both"),
        ("project/.pi/extensions", False, "always", (), None),
        ("project/.pi/extensions", False, "never", ("-a",), "both"),
    ],
)
def test_trust_table(
    doctor, files, monkeypatch, version, guarded, saved, default, flags, trusted_by
):
    files.pi(version)
    in_project(doctor)
    if guarded:
        (doctor.root / guarded).mkdir(parents=True)
    write(doctor.agent / "trust.json", {str(doctor.root): saved})
    write(doctor.agent / "settings.json", {"defaultProjectTrust": default})
    monkeypatch.setattr("os.environ", doctor.env)
    report = check_config(Target(project=str(doctor.project), pi_flags=flags))
    expected = (
        ("project", [])
        if trusted_by in ("both", version)
        else ("global", ["CONFIG_PROJECT_IGNORED"])
    )
    assert (report.scope, [found.code for found in report.findings]) == expected


def test_a_key_of_the_installed_fork_is_accepted_unless_the_file_is_named(doctor, files):
    path = write(doctor.agent / "sol-pi.json", SOUND_CONFIG | {"commandYield": True})
    assert doctor.json("check-config").codes() == {"CONFIG_UNKNOWN_KEY"}
    fork = shutil.copytree(STAND_IN, doctor.home / "fork")
    with (fork / "src/sol-pi/config.ts").open("a") as loader:
        loader.write('const CONFIG_KEYS = new Set(["version", "commandYield"]);\n')
    write(doctor.agent / "settings.json", {"packages": ["~/fork"]})
    result = doctor.json("check-config")
    assert (result.status, result.codes()) == (0, {"CONFIG_FORK_KEY"})
    assert doctor.json("check-config", "--config", path).codes() == {"CONFIG_UNKNOWN_KEY"}


def test_a_schema_judges_the_effective_file(doctor, files):
    schema = write(doctor.root / "strict.json", {"properties": {"actionFusion": {"const": False}}})
    assert doctor.json("check-config", "--schema", schema).codes() == {"CONFIG_INVALID_VALUE"}
