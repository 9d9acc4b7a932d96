"""The Pis that are running now. Pi rewrites its title, so its flags cannot be read."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress

from solpi_doctor.pi.locations import pi_path
from solpi_doctor.system.model import Frozen

STAGE_VARIABLE = "SOLPI_DOCTOR_STAGE"

_HOME_VARIABLE = "USERPROFILE" if sys.platform == "win32" else "HOME"
_TITLE_OR_BINARY = re.compile(r"(?i)(.*[/\\])?pi(-rpc|\.exe)?")
_NODE = re.compile(r"(?i)(.*[/\\])?(node|bun)(\.exe)?")
_SCRIPT = re.compile(r"(?i).*pi-coding-agent[/\\]+dist[/\\]+(bundle[/\\]+)?(cli|rpc-entry)\.js")


class RunningPi(Frozen):
    pid: int
    cwd: str
    # Seconds since the epoch. On Linux it can be up to a second early.
    started: float
    agent_dir: str


def is_pis_command_line(words: Sequence[str]) -> bool:
    """Pi's title replaces its command line on Linux and macOS. On Windows it names the window."""
    program, *arguments = words or [""]
    if _NODE.fullmatch(program):
        script = next((word for word in arguments if not word.startswith("-")), "")
        return _SCRIPT.fullmatch(script) is not None
    return _TITLE_OR_BINARY.fullmatch(program) is not None


def running_pis() -> tuple[RunningPi, ...]:
    """Those that this user may inspect, less the ones on a doctor's stage."""
    import psutil

    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if not is_pis_command_line(process.cmdline()):
                continue
            variables, cwd = process.environ(), os.path.normpath(process.cwd())
            if STAGE_VARIABLE in variables:
                continue
            home = variables.get(_HOME_VARIABLE) or os.path.expanduser("~")
            spelled = variables.get("PI_CODING_AGENT_DIR") or "~/.pi/agent"
            folder = pi_path(home + spelled[1:] if spelled.startswith("~") else spelled, cwd)
            started = process.create_time()
            found.append(RunningPi(pid=process.pid, cwd=cwd, started=started, agent_dir=folder))
    return tuple(found)
