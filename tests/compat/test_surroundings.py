"""A live run among other Pis and doctors, in odd places, and with a temp folder that fails."""

import os
import resource
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.archive import obey_file_modes
from tests.support.install import SOUND_CONFIG, SOUND_PI, Install, snapshot, write
from tests.support.programs import GIB, eventually

UNVERIFIED = "TOOL_SURFACE_UNVERIFIED"
RESTART = "CONFIG_RESTART_REQUIRED"


@pytest.mark.full
def test_eight_doctors_beside_a_running_pi(one_install):
    with one_install.running_pi() as pi, ThreadPoolExecutor(8) as pool:
        before = snapshot(one_install.project)
        results = list(pool.map(lambda _: one_install.json("doctor", "--timeout", 100), range(8)))
        assert pi.poll() is None
        assert snapshot(one_install.project) == before
    assert [result.codes() for result in results] == [set()] * 8
    assert len({result.stdout for result in results}) == 1
    assert not list(one_install.temp.glob("solpi-doctor-*"))


def test_only_a_pi_that_predates_its_own_config_needs_a_restart(one_install, tmp_path):
    other = Install(tmp_path / "other", SOUND_PI)
    with one_install.running_pi() as pi:
        assert one_install.json("check-config").codes() == set()
        assert eventually(lambda: time.time() > psutil.Process(pi.pid).create_time() + 2)
        one_install.config(observationPack=False)
        other.config(observationPack=False)
        assert one_install.json("doctor", "--static").finding(RESTART)["evidence"] == [str(pi.pid)]
        assert other.json("check-config").codes() == set()
    assert one_install.json("check-config").codes() == set()


def test_every_folder_can_have_an_odd_name(tmp_path):
    install = Install(tmp_path / "Zoë's [old] $stuff ~ #1 (50%) 三", SOUND_PI)
    install.loose("quiet one.ts", "")
    install.agent.rename(install.home / "my agent")
    write(install.project / ".pi/settings.json", {"packages": ["../../home/src/SoL Pi é"]})
    result = install.untouched("doctor", "--agent-dir", "~/my agent", "--", "--approve")
    assert result.codes() == set()
    assert result.report["tools"]["edit"]["owner"] == "sol-pi"
    assert [one["scope"] for one in result.report["extensions"]] == ["user", "project"]


def test_the_project_can_be_home(one_install):
    (one_install.home / ".agents/skills").mkdir(parents=True)
    config = write(one_install.home / ".pi/sol-pi.json", SOUND_CONFIG)
    result = one_install.untouched("doctor", "--project", "~")
    assert (result.codes(), result.report["config"]) == (set(), str(config))
    assert result.report["mechanisms"]["actionFusion"]["reachable"]


def test_files_that_cannot_be_copied_do_not_stop_the_stage(one_install):
    os.mkfifo(one_install.agent / "models.json")
    os.truncate(write(one_install.agent / "auth.json", ""), 8 * GIB)
    write(one_install.agent / "mcp.json", "[" * 400_000)
    write(one_install.agent / "forbidden.json", {}).chmod(0)
    (one_install.agent / "loop").symlink_to(".")
    report = one_install.json("doctor", preexec_fn=obey_file_modes).report
    assert report["probe"]["outcome"] == "answered"


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("state", ["read-only", "missing", "full", "nearly full"])
def test_a_temp_folder_that_fails_is_not_blamed_on_pi(one_install, state):
    command, status = ("selftest", 1) if state == "full" else ("doctor", 0)
    limit = {"full": room_for(0), "nearly full": room_for(400)}.get(state, obey_file_modes)
    if state == "read-only":
        one_install.temp.chmod(0o500)
    if state == "missing":
        one_install.env["TMPDIR"] += "/gone"
    one_install.env["PYTHONDONTWRITEBYTECODE"] = "1"
    result = one_install.json(command, preexec_fn=limit)
    assert result.status == status
    assert not {code for code in result.codes() if code.startswith(("PI_", "EXTENSION_"))}
    assert "TMPDIR" in result.finding(UNVERIFIED)["fix"]
    assert not list(one_install.temp.iterdir())
