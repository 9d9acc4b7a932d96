"""Starting other programs so that none of their processes outlives the call."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from solpi_doctor.system.signals import uninterrupted


@contextmanager
def child(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """A process in a session of its own, which is killed with its group on the way out."""
    process = None
    try:
        with uninterrupted():
            process = subprocess.Popen(command, start_new_session=True, **options)
        yield process
    finally:
        if process:
            with uninterrupted():
                _kill_group(process)


def _kill_group(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def output_of(command: Sequence[str], timeout: float, **options: Any) -> str:
    """What the command prints, or nothing when it cannot start, fails or is late."""
    quiet = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    try:
        with child(command, stdout=subprocess.PIPE, **quiet, **options) as process:
            printed, _ = process.communicate(timeout=timeout)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(printed) if process.returncode == 0 else ""


def kill_marked(variable: str, value: str) -> None:
    """End every process that inherited this variable, such as one that left its parent's group."""
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get(variable) == value:
                for member in (*process.children(recursive=True), process):
                    member.kill()
