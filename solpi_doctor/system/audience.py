"""Whether anybody is still there for a command that runs until it is stopped."""

import os
import select
import sys
import time

import psutil


class Audience:
    """The process that started this one, and whatever reads its standard output."""

    def __init__(self) -> None:
        self._parent_pid = os.getppid()
        self._parent = psutil.Process().parent()
        self._output = _identity_of_stdout()

    def stays_for(self, seconds: float) -> bool:
        """Wait that long, and tell whether both are still there."""
        if self._output is None or _hangs_up_within(seconds):
            return False
        # An orphan gets a new parent, except on Windows.
        is_orphan = os.getppid() != self._parent_pid
        has_ended = self._parent is not None and not self._parent.is_running()
        # After a write to a closed pipe, standard output is the null device.
        return not (is_orphan or has_ended) and _identity_of_stdout() == self._output


def _identity_of_stdout() -> tuple[int, int] | None:
    if sys.stdout is None:
        return None
    status = os.fstat(sys.stdout.fileno())
    return status.st_mode, status.st_ino


def _hangs_up_within(seconds: float) -> bool:
    if sys.platform == "win32":
        time.sleep(seconds)
        return False
    poller = select.poll()
    # With no event asked for, only an error or a hang-up ends the wait.
    poller.register(sys.stdout, 0)
    return bool(poller.poll(seconds * 1000))
