"""The ways in which `pi` and `node` come to run, and a `pi` that misbehaves."""

import json
import subprocess

import pytest

from tests.support import launchers
from tests.support.install import SOLPI, SOUND_PI, write
from tests.support.launchers import CLI, put_on_path, real_pi_starts
from tests.support.paths import CACHE, NODE
from tests.support.programs import cap_memory, pis_own, script
from tests.support.selection import full

UNVERIFIED = "TOOL_SURFACE_UNVERIFIED"


def assert_sound(install, *arguments):
    result = install.untouched("doctor", *arguments)
    assert result.codes() == set()
    assert result.report["mechanisms"]["actionFusion"]["reachable"]
    return result


@pytest.mark.parametrize(
    "name", ["pis_installer", full("mise"), full("asdf"), full("volta"), "nvm_loaded_on_demand"]
)
def test_a_sound_pi_is_quiet_however_it_was_installed(one_install, name, with_pi):
    getattr(launchers, name)(one_install)
    pi, node = assert_sound(one_install).report["toolchain"][:2]
    assert (pi["version"], node["version"][:3]) == (SOUND_PI, "22.")
    assert not with_pi or real_pi_starts(one_install)


def test_the_installers_files_tell_the_versions_and_static_starts_no_launcher(one_install):
    launchers.pis_installer(one_install)
    script(one_install.agent / "bin/pi", f"touch {one_install.root}/ran")
    result = one_install.untouched("doctor", "--static", "--no-sandbox")
    assert result.codes() == {UNVERIFIED}
    assert result.report["toolchain"][0]["version"] == SOUND_PI
    assert not (one_install.root / "ran").exists()


@pytest.mark.parametrize("name", ["mise", full("asdf")])
def test_the_file_that_pins_an_old_node_is_named(one_install, name):
    getattr(launchers, name)(one_install)
    pin = write(one_install.project / ".tool-versions", "# For the build\nnodejs 20.99.0\n")
    result = one_install.untouched("doctor")
    assert result.codes("error") == {"NODE_TOO_OLD"}
    finding = result.finding("NODE_TOO_OLD")
    assert (finding["location"]["path"], finding["location"]["line"]) == (str(pin), 2)
    assert "Install Node" not in finding["fix"]
    assert not real_pi_starts(one_install)
    write(pin, "nodejs 22.99.0\n")
    assert real_pi_starts(one_install)


def test_the_command_that_keeps_the_pin_starts_pi(one_install):
    launchers.mise(one_install)
    write(one_install.project / ".tool-versions", "nodejs 20.99.0\n")
    remedies = one_install.json("doctor").finding("NODE_TOO_OLD")["remedies"]
    (command,) = remedies[1]["commands"]
    options = {"cwd": one_install.project, "env": one_install.env, "shell": True, "text": True}
    assert subprocess.check_output(f"{command} --version", **options).strip() == SOUND_PI


def test_a_launcher_that_fails_only_in_the_real_project(one_install):
    complain = '[ -e .no-pi ] && { echo "No version is set for pi" >&2; exit 126; }'
    put_on_path(one_install, "pi", f'{complain}; exec node {CLI} "$@"')
    write(one_install.project / ".no-pi", "")
    result = one_install.untouched("doctor")
    assert "No version is set" in result.finding("PI_START_FAILED")["message"]
    assert not real_pi_starts(one_install)


def test_a_launcher_cannot_write_in_the_real_home_and_is_not_blamed_for_it(one_install):
    put_on_path(one_install, "pi", f'set -e; date > ~/.last-start; exec node {CLI} "$@"')
    assert_sound(one_install)


def test_a_launcher_that_must_write_in_the_real_home_needs_no_sandbox(one_install):
    body = f'set -e; date > {one_install.home}/.last-start; exec node {CLI} "$@"'
    put_on_path(one_install, "pi", body)
    result = one_install.untouched("doctor")
    assert result.codes() == {"PI_LAUNCHER_NOT_FOLLOWED", UNVERIFIED}
    assert "--pi" in result.finding("PI_LAUNCHER_NOT_FOLLOWED")["fix"]
    unconfined = one_install.json("doctor", "--no-sandbox")
    assert (unconfined.status, unconfined.codes()) == (0, set())


def test_a_launcher_that_drops_the_preload_runs_on_the_stage_if_it_can(one_install):
    put_on_path(one_install, "pi", f'NODE_OPTIONS=--no-warnings exec node {CLI} "$@"')
    assert_sound(one_install)
    (one_install.home / "cli.js").symlink_to(CLI)
    put_on_path(one_install, "pi", 'NODE_OPTIONS=--no-warnings exec node ~/cli.js "$@"')
    unknown = {"PI_LAUNCHER_NOT_FOLLOWED", "PI_API_UNVERIFIED", UNVERIFIED}
    assert one_install.untouched("doctor").codes() == unknown


def test_a_wrapper_that_hides_its_package_and_brings_its_own_node(one_install):
    one_install.use_node("node20")
    (one_install.root / "hidden.js").symlink_to(CLI)
    script(one_install.home / "my pi", f'echo Hello; {NODE} {one_install.root}/hidden.js "$@"')
    pi = assert_sound(one_install, "--pi", "~/my pi").report["toolchain"][0]
    assert pi["version"] == SOUND_PI


def test_a_wrapper_on_an_old_node_is_one_finding(one_install):
    put_on_path(one_install, "pi", f'exec node {CLI} "$@"')
    one_install.env["PATH"] = f"{CACHE}/node20/bin:{one_install.env['PATH']}"
    assert one_install.untouched("doctor").codes() == {"NODE_TOO_OLD", UNVERIFIED}


def test_the_flags_that_a_wrapper_adds_count(one_install):
    put_on_path(one_install, "pi", f'exec node {CLI} --exclude-tools obs_recall "$@"')
    assert one_install.untouched("doctor").codes() == {"RECALL_UNAVAILABLE"}


@pytest.mark.parametrize("folder", ["shims", full("bin")])
def test_a_node_shim_that_needs_the_real_home(one_install, folder):
    write(one_install.home / ".node-path", str(NODE))
    script(one_install.root / folder / "node", 'exec "$(cat ~/.node-path)" "$@"')
    one_install.env["PATH"] = f"{one_install.root / folder}:{one_install.env['PATH']}"
    assert_sound(one_install)


def test_a_wrapper_that_needs_the_real_home(one_install):
    (one_install.home / "pi-coding-agent").symlink_to(pis_own(SOUND_PI))
    put_on_path(one_install, "pi", 'exec node "$HOME/pi-coding-agent/dist/bundle/cli.js" "$@"')
    assert_sound(one_install)


@pytest.mark.parametrize(
    ("variables", "flags"),
    [("PI_CODING_AGENT_DIR=~/work/.pi/agent", ""), ("HOME=~/work", "--session ~/real.jsonl")],
)
def test_the_profile_that_a_wrapper_picks_is_the_one_diagnosed(one_install, variables, flags):
    (one_install.home / "work").mkdir()
    (one_install.home / ".pi").rename(one_install.home / "work/.pi")
    put_on_path(one_install, "pi", f'{variables} exec node {CLI} {flags} "$@"')
    result = one_install.untouched("doctor", "--no-sandbox")
    assert result.codes("error", "warning") == set()
    assert result.report["agent_dir"] == str(one_install.home / "work/.pi/agent")
    assert result.report["mechanisms"]["actionFusion"]["works"]


def test_a_hidden_wrapper_that_would_lead_pi_off_the_stage_is_not_staged(one_install):
    variables = f"NODE_OPTIONS= PI_CODING_AGENT_DIR={one_install.agent}"
    put_on_path(one_install, "pi", f'{variables} exec node {CLI} "$@"')
    assert one_install.untouched("doctor").codes() == {UNVERIFIED}


def test_a_key_that_a_wrapper_gives_pi_is_in_no_bundle(one_install):
    body = f'GROQ_API_KEY=hunter2hunter2 exec node {CLI} --api-key hunter3hunter3 "$@"'
    put_on_path(one_install, "pi", body)
    one_install.untouched("bundle", "--out", one_install.root / "bundle.json")
    text = (one_install.root / "bundle.json").read_text()
    assert "--api-key" in text
    assert "hunter" not in text


def test_a_rebranded_pi(one_install):
    manifest = json.loads(pis_own(SOUND_PI, "package.json").read_text())
    brand = {"piConfig": {"name": "tau", "configDir": ".tau"}}
    write(one_install.home / "tau/package.json", manifest | brand)
    (one_install.home / "tau/dist").symlink_to(pis_own(SOUND_PI, "dist"))
    (one_install.home / ".pi").rename(one_install.home / ".tau")
    one_install.env["PI_PACKAGE_DIR"] = "~/tau"
    assert_sound(one_install)


def test_a_package_in_npms_global_folder(one_install):
    one_install.env["npm_config_prefix"] = str(one_install.home / "src")
    one_install.copy_solpi("lib/node_modules/sol-pi", SOLPI)
    one_install.settings(packages=["npm:sol-pi"])
    (solpi,) = assert_sound(one_install).report["solpi"]
    assert solpi["path"].endswith("lib/node_modules/sol-pi")


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("sleep 600", "PI_START_TIMEOUT"),
        ("exec yes garbage", "PI_START_TIMEOUT"),
        full("exec yes '{}'", "PI_START_TIMEOUT"),
        full("exec cat /dev/zero >&2", "PI_START_TIMEOUT"),
        ("exit 0", "PI_START_FAILED"),
        full("ulimit -c 0; kill -s SEGV $$", "PI_START_FAILED"),
        (r"printf '\377\033[2J[1]\n[jiti] [x] /\0\n' >&2; exit 7", "PI_START_FAILED"),
    ],
)
def test_a_pi_that_misbehaves(one_install, body, code):
    put_on_path(one_install, "pi", body)
    timeout = 1 if code == "PI_START_TIMEOUT" else 60
    result = one_install.json("doctor", "--timeout", timeout, preexec_fn=cap_memory)
    assert (result.codes("error"), result.codes("warning")) == ({code}, {UNVERIFIED})
    assert result.stderr == ""
    assert not list(one_install.temp.iterdir())


def test_a_node_shim_is_asked_in_the_project_and_not_in_the_current_folder(one_install):
    install, nodes = one_install, (CACHE / name / "bin/node" for name in ("node20", "node22"))
    shim = '#!/bin/sh\n[ -e .nvmrc ] && exec {} "$@"\nexec {} "$@"\n'.format(*nodes)
    write(install.root / "shims/node", shim).chmod(0o755)
    write(install.project / ".nvmrc", "20")
    install.env["PATH"] = f"{install.root / 'shims'}:{install.env['PATH']}"
    result = install.json("status", "--project", install.project, cwd=install.root)
    assert "NODE_TOO_OLD" in result.codes("warning")
