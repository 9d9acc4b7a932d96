"""What only Windows has. Real Pi is the witness of what it would load."""

import json
import subprocess

import psutil
import pytest

from solpi_doctor.system.processes import child
from tests.support.cli import COMMAND
from tests.support.install import ENTRY, NEWEST_PI, SOUND_PI, at_start, tool, write
from tests.support.programs import eventually
from tests.windows.machine import PROGRAMS, WindowsInstall, on_windows

pytestmark = on_windows


@pytest.fixture
def install(tmp_path):
    return WindowsInstall(tmp_path, SOUND_PI)


def problems(install, *words):
    return install.json(*words).codes("error", "warning")


def test_a_sound_install_passes_its_trials_below_a_home_with_skills(install):
    (install.home / ".agents/skills").mkdir(parents=True)
    (install.home / "AppData/Local/Temp").mkdir(parents=True)
    install.env["TEMP"] = str(install.home / "AppData/Local/Temp")
    result = install.json("doctor")
    assert not result.codes("error", "warning")
    works = [answers["works"] for answers in result.report["mechanisms"].values()]
    assert works == [True, True, False, True]


def test_a_package_at_git_bashs_spelling_of_a_drive(install):
    drive, rest = install.solpi.as_posix().split(":")
    install.settings(packages=[f"/{drive.lower()}{rest}"])
    assert install.pi_loads(install.solpi / ENTRY)
    assert "SOLPI_NOT_INSTALLED" not in problems(install, "doctor", "--static")


@pytest.mark.parametrize("version", [SOUND_PI, NEWEST_PI])
def test_trust_that_was_saved_in_another_letter_case(tmp_path, version):
    install = WindowsInstall(tmp_path, version)
    install.settings(packages=[])
    write(install.project / ".pi/settings.json", {"packages": [str(install.solpi)]})
    write(install.agent / "trust.json", {str(install.project).lower(): True})
    loads = install.pi_loads(install.solpi / ENTRY)
    assert loads == (version == NEWEST_PI)
    assert ("SOLPI_NOT_INSTALLED" not in problems(install, "doctor", "--static")) == loads


@pytest.mark.parametrize("spelling", ["as_posix", "as_uri", "__str__"])
def test_a_wrapper_that_imports_from_a_drive(install, spelling):
    install.settings(packages=[])
    entry = json.dumps(getattr(install.solpi / ENTRY, spelling)(), ensure_ascii=False)
    write(install.agent / "extensions/wrapper.ts", f"export {{ default }} from {entry};")
    assert not install.json("doctor", "--static").codes("error")


def test_a_filter_with_backslashes(install):
    rival = install.loose("rival.ts", tool("edit"))
    install.settings(extensions=["-extensions\\rival.ts"])
    assert not install.pi_loads(rival)
    assert "FUSION_TOOL_SHADOWED" not in problems(install, "doctor", "--static")


def test_without_git_bash(install):
    install.env["PROGRAMFILES"] = install.env["ProgramW6432"] = str(install.root)
    result = install.json("doctor")
    assert result.codes("error") == {"SHELL_UNAVAILABLE"}
    assert "Git for Windows" in result.finding("SHELL_UNAVAILABLE")["fix"]


def test_a_program_in_the_project_is_not_taken_for_the_users(install):
    for name in ("pi", "node", "npm"):
        write(install.project / f"{name}.cmd", "@echo ran> ran.txt")
    install.settings(packages=["npm:absent", str(install.solpi)])
    result = install.json("doctor", "--static")
    assert not result.codes("error")
    assert not (install.project / "ran.txt").exists()


def test_a_running_pi_is_seen(install):
    command = [str(install.modules / ".bin/pi.cmd"), "--offline", "--mode", "rpc"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with child(command, cwd=install.project, env=install.env, **pipes) as pi:
        pi.stdin.write(b'{"type": "get_state"}\n')
        pi.stdin.flush()
        assert any(b'"get_state"' in line for line in pi.stdout)
        (seen,) = install.json("sessions").report["processes"]
    assert seen["cwd"] == str(install.project)


DAEMON = """
const { spawn } = require("child_process");
const options = { detached: true, stdio: "ignore" };
const daemon = spawn(process.execPath, ["-e", "setTimeout(Date, 1e5)"], options);
console.log(daemon.pid);
process.exit();
"""


def test_a_daemon_whose_parent_is_gone_is_ended():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with child([str(PROGRAMS / "node22/node.exe"), "-e", DAEMON], **pipes) as parent:
        daemon = psutil.Process(int(parent.stdout.readline()))
        parent.wait()
        assert daemon.is_running()
    daemon.wait(30)


def test_a_doctor_that_is_killed_outright_leaves_nothing(install):
    def told():
        return "".join(note.read_text() for note in install.temp.glob("*/project/pid"))

    tell = "(await import('node:fs')).writeFileSync('pid', `${process.pid}`);"
    install.loose("waiter.ts", at_start(tell + "await new Promise(() => setInterval(Date, 99));"))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(COMMAND, cwd=install.project, env=install.env, **pipes) as doctor:
        assert eventually(told, 120)
        pi = psutil.Process(int(told()))
        doctor.kill()
    pi.wait(30)
    assert eventually(lambda: not list(install.temp.iterdir()))


def test_a_report_in_a_pipe_is_utf_8_and_its_commands_are_powershells(install):
    agent = install.home / "漢字's agent"
    write(agent / "settings.json", {"packages": [str(install.solpi)]})
    printed = install.run("check-config", "--agent-dir", agent).stdout
    assert "New-Item" in printed
    assert "漢字''s agent" in printed


def test_a_bundle_holds_home_in_no_spelling(install):
    other = str(install.package("other", "")).lower()
    install.settings(packages=[install.solpi.as_posix(), other])
    bundle = install.root / "bundle.json"
    install.json("bundle", "--static", "--out", bundle)
    packages = json.loads(bundle.read_bytes())["install"]["inventory"]["packages"]
    sources = [package["source"] for package in packages]
    assert sources == [f"~/src/{install.solpi.name}", "~\\src\\other"]
