"""Starting other programs so that none of their processes outlives the call."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from solpi_doctor.system.limits import MIB
from solpi_doctor.system.signals import uninterrupted

if TYPE_CHECKING:
    import psutil


_POLL_SECONDS = 0.02
_DYING_SECONDS = 2.0


@contextmanager
def child(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """A process in a session or a job of its own, all of which is killed on the way out."""
    cleanup = ExitStack()
    try:
        with uninterrupted():
            if sys.platform == "win32":
                from solpi_doctor.system.windows_job import start_in_job

                process = start_in_job(command, cleanup, **options)
            else:
                process = subprocess.Popen(command, start_new_session=True, **options)
                cleanup.callback(_kill_group, process)
        yield process
    finally:
        with uninterrupted():
            cleanup.close()


def fill_standard_descriptors() -> None:
    """If 0, 1 or 2 is closed, the next file gets that number, and a child's streams replace it."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def _kill_group(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        import psutil

        # Once it is dead, nothing tells that a daemon in another group was its child.
        with suppress(psutil.Error):
            _kill_family(psutil.Process(process.pid))
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _kill_family(parent: "psutil.Process") -> None:
    import psutil

    for member in (parent, *parent.children(recursive=True)):
        with suppress(psutil.Error):
            member.kill()


def output_of(command: Sequence[str], timeout: float, **options: Any) -> str:
    """What the command prints, or nothing when it cannot start, fails, floods or is late."""
    deadline = time.monotonic() + timeout
    quiet = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    printed = bytearray()
    try:
        with child(command, stdout=subprocess.PIPE, bufsize=0, **quiet, **options) as process:
            reader = threading.Thread(target=_collect, args=(process, printed), daemon=True)
            reader.start()
            # A daemon that it starts can hold the pipe open, so the pipe's end is not awaited.
            while reader.is_alive() and process.poll() is None and time.monotonic() < deadline:
                reader.join(_POLL_SECONDS)
            process.wait(0 if len(printed) > MIB else deadline - time.monotonic())
    except (OSError, subprocess.TimeoutExpired):
        return ""
    reader.join(10 * _POLL_SECONDS)
    # On Windows, os.fsdecode refuses bytes that are not UTF-8.
    text = printed.decode(sys.getfilesystemencoding(), "surrogateescape")
    return text if process.returncode == 0 and len(printed) <= MIB else ""


def _collect(process: "subprocess.Popen[bytes]", printed: bytearray) -> None:
    assert process.stdout
    with process.stdout as stream:
        while len(printed) <= MIB and (chunk := stream.read(MIB)):
            printed += chunk


def kill_marked(variable: str, value: str) -> None:
    """End every process that inherited this variable, such as one that left its parent's group."""
    deadline = time.monotonic() + _DYING_SECONDS
    # One of them may have started another meanwhile, or still be writing.
    while _kill_marked_once(variable, value) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


def _kill_marked_once(variable: str, value: str) -> bool:
    import psutil

    found = False
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get(variable) == value:
                found = True
                _kill_family(process)
    return found
