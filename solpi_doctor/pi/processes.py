"""The Pis that are running now. Pi rewrites its title, so its flags cannot be read."""

import os
from contextlib import suppress

from solpi_doctor.pi.locations import pi_path
from solpi_doctor.system.model import Frozen

STAGE_VARIABLE = "SOLPI_DOCTOR_STAGE"


class RunningPi(Frozen):
    pid: int
    cwd: str
    # Seconds since the epoch. On Linux it can be up to a second early.
    started: float
    agent_dir: str


def running_pis() -> tuple[RunningPi, ...]:
    """Those that this user may inspect, less the ones on a doctor's stage."""
    import psutil

    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.name() not in ("pi", "pi-rpc"):
                continue
            variables, cwd = process.environ(), process.cwd()
            if STAGE_VARIABLE in variables:
                continue
            home = variables.get("HOME") or os.path.expanduser("~")
            spelled = variables.get("PI_CODING_AGENT_DIR") or "~/.pi/agent"
            folder = pi_path(home + spelled[1:] if spelled.startswith("~") else spelled, cwd)
            started = process.create_time()
            found.append(RunningPi(pid=process.pid, cwd=cwd, started=started, agent_dir=folder))
    return tuple(found)
