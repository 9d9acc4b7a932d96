"""Environment variables that stop Pi, and those that only look as if they might."""

import json
import subprocess

import pytest

from tests.support.install import SOUND_PI, write
from tests.support.launchers import CLI, put_on_path, real_pi_starts
from tests.support.programs import pis_own
from tests.support.selection import full

BROKEN = "PI_ENVIRONMENT_BROKEN"


def blamed(install):
    result = install.untouched("doctor")
    assert result.codes("error") == {BROKEN}
    assert result.codes("warning") == {"TOOL_SURFACE_UNVERIFIED"}
    assert not real_pi_starts(install)
    return result


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("NODE_OPTIONS", "--require /gone.js"),
        full("NODE_OPTIONS", "--no-such-option"),
        ("HTTPS_PROXY", "someone:hunter2@localhost:1"),
    ],
)
def test_the_variable_is_named_and_its_value_is_not(one_install, name, value):
    one_install.env |= {"NODE_OPTIONS": "--no-warnings", name: value}
    result = blamed(one_install)
    assert result.finding(BROKEN)["subject"] == name
    assert value.split()[-1] not in result.stdout
    (unset,) = result.finding(BROKEN)["remedies"][0]["commands"]
    cured = ["sh", "-c", f"{unset}; pi --offline --mode rpc --no-session"]
    subprocess.run(cured, env=one_install.env, cwd=one_install.project, input=b"", check=True)


def test_a_package_dir_of_another_build(one_install):
    manifest = json.loads(pis_own(SOUND_PI, "package.json").read_text()) | {"version": "0.80.0"}
    one_install.env["PI_PACKAGE_DIR"] = str(one_install.home / "binary")
    write(one_install.home / "binary/package.json", manifest)
    result = blamed(one_install)
    assert result.finding(BROKEN)["subject"] == "PI_PACKAGE_DIR"
    assert result.report["toolchain"][0]["version"] == SOUND_PI


def test_a_variable_that_the_launcher_sets(one_install):
    put_on_path(one_install, "pi", f'PI_PACKAGE_DIR=/gone exec node {CLI} "$@"')
    assert blamed(one_install).finding(BROKEN)["subject"] == "PI_PACKAGE_DIR"


def test_harmless_values_are_quiet(one_install):
    hook = write(one_install.home / "hook.cjs", "globalThis.hooked = true;")
    one_install.env["NODE_OPTIONS"] = f"--max-old-space-size=4096 --require {hook}"
    one_install.env["HTTPS_PROXY"] = "http://localhost:1"
    assert one_install.untouched("doctor").codes() == set()
    assert real_pi_starts(one_install)


@pytest.mark.parametrize(
    ("body", "codes"),
    [
        ('require("fs").readFileSync(process.env.HOME + "/.hookrc");', set()),
        ('require("fs").writeFileSync(__dirname + "/log", "");', {"PI_ENVIRONMENT_UNTRIED"}),
        full('require("child_process").execSync("true");', {"PI_ENVIRONMENT_UNTRIED"}),
    ],
    ids=["reads", "writes", "runs"],
)
@pytest.mark.sampled(2)
def test_a_preload_that_only_the_stage_stops_is_not_blamed(one_install, body, codes):
    write(one_install.project / "hook.js", body)
    write(one_install.home / ".hookrc", "")
    one_install.env["NODE_OPTIONS"] = "--require ./hook.js"
    assert one_install.untouched("doctor").codes() == codes
    assert real_pi_starts(one_install)
