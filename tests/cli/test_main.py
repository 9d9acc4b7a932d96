import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from solpi_doctor import __version__
from tests.support.cli import COMMAND


def on_a_terminal(doctor, **variables):
    ours, theirs = pty.openpty()
    environment = doctor.env | {"TERM": "xterm"} | variables
    subprocess.run([*COMMAND, "--static"], stdout=theirs, env=environment, cwd=doctor.project)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        return terminal.read(4096)


def test_version(doctor):
    assert doctor.run("--version").stdout == f"solpi-doctor {__version__}\n"


def test_with_no_command_the_options_are_doctors(doctor):
    assert (
        doctor.run("--static", "--json").stdout == doctor.run("doctor", "--static", "--json").stdout
    )


def test_colour_needs_a_terminal_and_obeys_no_color(doctor):
    assert b"\x1b[" in on_a_terminal(doctor)
    plain = on_a_terminal(doctor, NO_COLOR="1")
    assert plain.startswith(b"FAIL")
    assert b"\x1b" not in plain + doctor.run("--static").raw


@pytest.mark.parametrize(("typed", "offered"), [("pre", "preflight"), ("doctor --sta", "--static")])
def test_completion_works_in_bash(doctor, typed, offered):
    doctor.env["PATH"] = f"{Path(sys.executable).parent}:/usr/bin:/bin"
    script = f"""
        eval "$(solpi-doctor --show-completion)"
        COMP_WORDS=(solpi-doctor {typed}) COMP_CWORD={len(typed.split())}
        $(complete -p solpi-doctor | sed -E 's/.* -F ([^ ]+).*/\\1/') solpi-doctor
        echo "${{COMPREPLY[@]}}"
    """
    assert subprocess.check_output(["bash", "-c", script], env=doctor.env, text=True).split() == [
        offered
    ]


@pytest.mark.parametrize(
    "command", ["doctor", "status", "selftest", "preflight", "graph", "bundle"]
)
def test_help_says_that_extensions_run(doctor, command):
    said = " ".join(doctor.run(command, "--help").stdout.split())
    assert "your extensions run. They are kept from writing elsewhere and from connecting" in said
