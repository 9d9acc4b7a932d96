"""The ways in which `pi` and `node` come to run, and a `pi` that misbehaves."""

import json

import pytest

from tests.support.install import SOLPI, SOUND_PI, write
from tests.support.paths import CACHE, NODE
from tests.support.programs import cap_memory, pis_own, script

UNVERIFIED = "TOOL_SURFACE_UNVERIFIED"
CLI = pis_own(SOUND_PI, "dist/bundle/cli.js")


def on_path(install, name, body):
    install.env["PATH"] = f"{install.root}/my bin:{install.env['PATH']}"
    return script(install.root / "my bin" / name, body)


def assert_sound(install, *arguments):
    result = install.untouched("doctor", *arguments)
    assert result.codes() == set()
    assert result.report["mechanisms"]["actionFusion"]["reachable"]
    return result


def test_a_wrapper_that_hides_its_package_and_brings_its_own_node(one_install):
    one_install.use_node("node20")
    (one_install.root / "hidden.js").symlink_to(CLI)
    script(one_install.home / "my pi", f'echo Hello; {NODE} {one_install.root}/hidden.js "$@"')
    pi = assert_sound(one_install, "--pi", "~/my pi").report["toolchain"][0]
    assert pi["version"] == SOUND_PI


def test_a_wrapper_on_an_old_node_is_one_finding(one_install):
    on_path(one_install, "pi", f'exec node {CLI} "$@"')
    one_install.env["PATH"] = f"{CACHE}/node20/bin:{one_install.env['PATH']}"
    assert one_install.untouched("doctor").codes() == {"NODE_TOO_OLD", UNVERIFIED}


def test_the_flags_that_a_wrapper_adds_count(one_install):
    on_path(one_install, "pi", f'exec node {CLI} --exclude-tools obs_recall "$@"')
    assert one_install.untouched("doctor").codes() == {"RECALL_UNAVAILABLE"}


@pytest.mark.parametrize("folder", ["shims", "bin"])
def test_a_node_shim_that_needs_the_real_home(one_install, folder):
    write(one_install.home / ".node-path", str(NODE))
    script(one_install.root / folder / "node", 'exec "$(cat ~/.node-path)" "$@"')
    one_install.env["PATH"] = f"{one_install.root / folder}:{one_install.env['PATH']}"
    assert_sound(one_install)


def test_a_wrapper_that_needs_the_real_home(one_install):
    (one_install.home / "pi-coding-agent").symlink_to(pis_own(SOUND_PI))
    on_path(one_install, "pi", 'exec node "$HOME/pi-coding-agent/dist/bundle/cli.js" "$@"')
    assert_sound(one_install)


def test_a_wrapper_that_would_lead_pi_off_the_stage_is_not_run(one_install):
    on_path(one_install, "pi", f'PI_CODING_AGENT_DIR={one_install.agent} exec node {CLI} "$@"')
    assert one_install.untouched("doctor").codes() == {UNVERIFIED}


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
        ("exec yes '{}'", "PI_START_TIMEOUT"),
        ("exec cat /dev/zero >&2", "PI_START_TIMEOUT"),
        ("exit 0", "PI_START_FAILED"),
        ("ulimit -c 0; kill -s SEGV $$", "PI_START_FAILED"),
        (r"printf '\377\033[2J[1]\n[jiti] [x] /\0\n' >&2; exit 7", "PI_START_FAILED"),
    ],
)
def test_a_pi_that_misbehaves(one_install, body, code):
    on_path(one_install, "pi", body)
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
