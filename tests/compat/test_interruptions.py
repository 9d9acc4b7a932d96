"""A run that is cut short, at any point, leaves no process and no temp folder."""

import signal
import subprocess

import pytest

from tests.support.cli import COMMAND
from tests.support.install import at_start, processes_under, snapshot
from tests.support.programs import eventually, script
from tests.support.selection import full

# One that leaves Pi's group, one that also drops its environment, and a folder that is locked.
LITTER = """
    const fs = await import("node:fs"), { spawn } = await import("node:child_process");
    spawn("sh", ["-c", "sleep 600 &"], { detached: true, stdio: "inherit" }).unref();
    spawn("/bin/sleep", ["600"], { detached: true, stdio: "ignore", env: {} }).unref();
    fs.mkdirSync("locked/in", { recursive: true }); fs.chmodSync("locked", 0);
"""


def halt(install):
    return LITTER + "fs.writeFileSync(process.env.SOLPI_DOCTOR_STAGE + '/reached', ''); for (;;);"


def is_reached(install):
    return (install.root / "reached").exists() or any(install.temp.glob("*/reached"))


def asking_node(install):
    script(
        install.root / "shims/node",
        f"touch ${{SOLPI_DOCTOR_STAGE:-{install.root}}}/reached; sleep 600",
    )
    install.env["PATH"] = f"{install.root}/shims:{install.env['PATH']}"


def asking_pi(install):
    body = "trap '' INT TERM; touch $SOLPI_DOCTOR_STAGE/reached; sleep 600"
    return ["--pi", script(install.root / "wrapper", body)]


def loading(install):
    install.loose("slow.ts", halt(install))


def starting(install):
    install.loose("slow.ts", at_start(halt(install)))


def in_the_turn(install):
    install.loose("slow.ts", f'pi.on("message_end", async () => {{ {halt(install)} }});')


def start(install, *arguments, command="doctor"):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    words = [*COMMAND, command, "--timeout", "300", *arguments]
    return subprocess.Popen(words, cwd=install.project, env=install.env, **pipes)


def is_clean(install):
    return not list(install.temp.iterdir()) and not processes_under(install.root)


def interrupt(process, number):
    try:
        process.send_signal(number)
        return process.communicate(timeout=60), process.returncode
    finally:
        process.kill()


@pytest.mark.parametrize(
    ("phase", "number"),
    [
        (phase, number) if number == usual else full(phase, number)
        for phase, usual in (
            (asking_node, signal.SIGINT),
            (asking_pi, signal.SIGTERM),
            (loading, signal.SIGINT),
            (starting, signal.SIGTERM),
            (in_the_turn, signal.SIGINT),
        )
        for number in (signal.SIGINT, signal.SIGTERM)
    ],
)
def test_a_signal_in_each_phase(one_install, phase, number):
    arguments = phase(one_install) or ()
    before = snapshot(one_install.home, one_install.project)
    process = start(one_install, *arguments)
    assert eventually(lambda: is_reached(one_install))
    assert interrupt(process, number) == ((b"", b""), 128 + number)
    assert not list(one_install.temp.iterdir())
    assert eventually(lambda: is_clean(one_install))
    assert snapshot(one_install.home, one_install.project) == before


@pytest.mark.parametrize("command", ["doctor", "selftest"])
def test_signals_from_the_making_of_the_stage_to_the_end(one_install, command):
    process = start(one_install, command=command)
    assert eventually(lambda: any(one_install.temp.iterdir()))

    def ended():
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGTERM)
        return process.poll() is not None

    assert eventually(ended)
    assert process.communicate() == (b"", b"")
    assert eventually(lambda: is_clean(one_install))


@pytest.mark.parametrize("phase", [asking_pi, starting])
def test_a_doctor_that_is_killed_outright_is_cleared_up_after(one_install, phase):
    process = start(one_install, *(phase(one_install) or ()))
    assert eventually(lambda: is_reached(one_install))
    interrupt(process, signal.SIGKILL)
    assert eventually(lambda: is_clean(one_install))


def test_daemons_do_not_outlive_a_run_that_ends_well(one_install):
    one_install.loose("daemons.ts", at_start(LITTER))
    assert one_install.untouched("doctor", "--strict").status == 0
