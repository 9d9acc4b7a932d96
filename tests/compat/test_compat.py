"""`compat`, on real Pis. Versions come from a registry of the test's own."""

import signal
import subprocess
import threading

import pytest
from junitparser import JUnitXml

from tests.support import launchers
from tests.support.cli import COMMAND
from tests.support.install import (
    LATER_STAND_IN,
    NEWEST_PI,
    SOUND_PI,
    at_start,
    extension,
    processes_under,
    tool,
    write,
)
from tests.support.paths import CACHE, NODE
from tests.support.registry import registry

OLD, NEW = (CACHE / f"pi-{version}/node_modules/.bin/pi" for version in (SOUND_PI, NEWEST_PI))
# The name came with Pi 0.86.
NEEDS_A_LATER_PI = 'import { getCurrentTools } from "@earendil-works/pi-ai";\n'


def hosts(result):
    return {host["label"]: host for host in result.report["hosts"]}


def answers(host, key):
    return {package["name"]: package[key] for package in host["packages"]}


def without_solpi(install):
    install.settings(packages=[])
    (install.agent / "sol-pi.json").unlink()
    return install


def use_registry(install, address):
    write(install.home / ".npmrc", f"registry={address}\n")


def test_the_false_success_is_in_the_second_column(one_install):
    result = one_install.untouched("compat", OLD, NEW)
    old, new = result.report["hosts"]
    assert (old["version"], old["ok"], new["version"], new["ok"]) == (
        SOUND_PI,
        True,
        NEWEST_PI,
        False,
    )
    (solpi,) = new["packages"]
    assert solpi["loads"]
    assert (solpi["trials"]["actionFusion"], solpi["trials"]["observationPack"]) == (False, True)
    assert result.finding("THEN_RUN_FALSE_SUCCESS")["subject"].endswith(f"on Pi {NEWEST_PI}")
    assert (result.status, result.report["newest_ok"], result.stderr) == (1, SOUND_PI, "")


def test_packages_that_stop_a_pi_do_not_blank_its_column(one_install):
    bodies = {
        "first": tool("todo"),
        "throws": 'throw new Error("no");',
        "exits": "process.exit(3);",
        "clashes": tool("todo"),
        "fails-later": at_start('throw new Error("late");'),
        "sound": "",
    }
    folders = [one_install.package(name, body) for name, body in bodies.items()]
    one_install.settings(packages=list(map(str, [*folders, one_install.solpi])))
    (host,) = one_install.untouched("compat", OLD).report["hosts"]
    *others, solpi = host["packages"]
    assert [package["name"] for package in others if package["loads"]] == ["first", "sound"]
    assert all(package["loads"] is not None for package in others)
    assert (solpi["ok"], host["starts"], host["ok"]) == (True, True, False)


def test_a_candidate_gets_the_whole_matrix_in_every_format(one_install):
    install = without_solpi(one_install)
    # As on a CI runner, no Pi is installed.
    install.env["PATH"] = f"{NODE.parent}:/usr/bin:/bin"
    folder = install.package("mine", "")
    peers = {"peerDependencies": {"@earendil-works/pi-coding-agent": "^0.85.0"}}
    write(folder / "package.json", {"name": "mine", "pi": {"extensions": ["main.ts"]}, **peers})
    body = 'pi.on("session_shutdown", () => getCurrentTools([]));'
    write(folder / "main.ts", NEEDS_A_LATER_PI + extension(body))
    arguments = (OLD, NEW, "--candidate", folder)
    result = install.untouched("compat", *arguments)
    fits = [
        (package["is_candidate"], package["imports"], package["peer_range"], package["ok"])
        for host in result.report["hosts"]
        for package in host["packages"]
    ]
    assert fits == [(True, False, True, False), (True, True, False, True)]
    assert result.report["newest_ok"] == NEWEST_PI
    (suite,) = JUnitXml.fromstring(install.run("compat", *arguments, "--format", "junit").raw)
    passed = {case.name: case.is_passed for case in suite}
    assert (passed[f"mine on Pi {SOUND_PI}"], passed[f"mine on Pi {NEWEST_PI}"]) == (False, True)
    markdown = install.run("compat", *arguments, "--format", "markdown").stdout
    assert "| mine (candidate) | lacks an import | outside its range |" in markdown


def test_a_candidate_takes_the_place_of_its_installed_copy(one_install):
    install = without_solpi(one_install)
    installed, checkout = (
        install.package("mine", tool("todo")),
        install.package("next", tool("todo")),
    )
    write(checkout / "package.json", (installed / "package.json").read_text())
    install.settings(packages=[str(installed)])
    result = install.untouched("compat", OLD, "--candidate", checkout)
    assert [package["path"] for package in hosts(result)[SOUND_PI]["packages"]] == [str(checkout)]
    assert result.status == 0


def test_a_candidate_that_silently_loses_a_tool_is_told(one_install):
    without_solpi(one_install).loose("early.ts", tool("todo"))
    late = one_install.package("late", at_start(tool("todo")))
    result = one_install.json("compat", OLD, "--candidate", late)
    assert "CANDIDATE_LOSES_TOOL" in result.codes("error", "warning")


def test_a_later_solpi_passes_all_four_in_ci_with_no_config_and_no_login(one_install):
    (one_install.agent / "sol-pi.json").unlink()
    checkout = one_install.copy_solpi("next", LATER_STAND_IN)
    result = one_install.untouched("compat", NEW, "--candidate", checkout)
    (solpi,) = hosts(result)[NEWEST_PI]["packages"]
    assert (solpi["is_candidate"], list(solpi["trials"].values())) == (True, [True] * 4)
    assert result.status == 0


def test_a_package_that_is_not_on_disk_is_no_pass(one_install):
    without_solpi(one_install).settings(packages=["npm:not-installed"])
    result = one_install.json("compat", OLD, "--ignore", "PACKAGE_MISSING,GATE_INCOMPLETE")
    assert answers(hosts(result)[SOUND_PI], "ok") == {"npm:not-installed": None}
    assert (result.status, result.report["newest_ok"]) == (1, None)


def test_a_fetch_uses_the_users_registry_runs_no_script_and_leaves_nothing(one_install):
    install, marker = without_solpi(one_install), one_install.root / "script-ran"
    with registry([SOUND_PI, NEWEST_PI], marker) as address:
        use_registry(install, address)
        result = install.untouched("compat", "latest", "9.9.9", "1.10", OLD)
    verdicts = {label: host["ok"] for label, host in hosts(result).items()}
    assert verdicts == {NEWEST_PI: True, "9.9.9": False, "1.10": False, SOUND_PI: True}
    assert "no such version" in result.finding("PI_FETCH_FAILED")["message"]
    assert "whole version" in result.finding("PI_NOT_FOUND")["message"]
    assert f"Fetching Pi {NEWEST_PI} with npm" in result.stderr
    assert not marker.exists()
    assert "solpi-doctor-" not in result.stdout


@pytest.mark.full
def test_advice_is_for_the_users_own_pi_and_not_for_a_fetched_copy(one_install):
    install, cache = without_solpi(one_install), one_install.root / "cache"
    cache.mkdir()
    (cache / f"pi-{SOUND_PI}").symlink_to(OLD.parents[2])
    launchers.pis_installer(install)
    eager = install.package("eager", "")
    write(eager / "main.ts", NEEDS_A_LATER_PI + extension("getCurrentTools([]);"))
    install.settings(packages=[str(eager)])
    result = install.untouched("compat", SOUND_PI, "--cache", cache)
    remedies = result.finding("EXTENSION_LOAD_FAILED")["remedies"]
    assert ["pi update"] in [remedy["commands"] for remedy in remedies]


def test_a_cache_serves_with_no_network_and_on_the_installers_node(one_install):
    install, cache = without_solpi(one_install), one_install.root / "my cache"
    launchers.pis_installer(install)
    with registry([SOUND_PI, NEWEST_PI], install.root / "unused") as address:
        use_registry(install, address.replace("//", "//me:hunter2@"))
        assert install.untouched("compat", NEWEST_PI, "--cache", cache).status == 0
    result = install.untouched("compat", NEWEST_PI, SOUND_PI, "--cache", cache)
    assert [host["ok"] for host in result.report["hosts"]] == [True, False]
    assert "cannot reach" in result.finding("PI_FETCH_FAILED")["message"]
    assert "hunter2" not in result.stdout
    assert [folder.name for folder in cache.iterdir()] == [f"pi-{NEWEST_PI}"]
    # `pi update` takes no version.
    assert hosts(result)[NEWEST_PI]["switch"] == []


def test_ctrl_c_during_a_fetch_leaves_nothing(one_install):
    asked, over, cache = threading.Event(), threading.Event(), one_install.root / "cache"
    with registry([SOUND_PI], cache / "unused", lambda: (asked.set(), over.wait(60))) as address:
        use_registry(one_install, address)
        command = [*COMMAND, "compat", SOUND_PI, "--cache", cache]
        with subprocess.Popen(command, cwd=one_install.project, env=one_install.env) as doctor:
            assert asked.wait(60)
            doctor.send_signal(signal.SIGINT)
            assert doctor.wait(60) == 130
        over.set()
    assert not [*cache.iterdir(), *one_install.temp.iterdir(), *processes_under(cache)]


@pytest.mark.parametrize(
    "arguments", [(), ("",), (OLD, "--cache", "/dev/null"), (OLD, "--candidate", "nowhere")]
)
def test_wrong_usage(doctor, arguments):
    assert doctor.json("compat", *arguments).status == 2
