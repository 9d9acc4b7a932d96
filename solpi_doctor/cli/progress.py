"""A line of progress on stderr, for a terminal only."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from solpi_doctor.system.text import printable

_TERMINAL_AFTER_SECONDS = 1.5
_LOG_EVERY_SECONDS = 20


@contextmanager
def progress_line(doing: str) -> Iterator[Callable[[int, int], None] | None]:
    """Give a function of (done, total), and wipe the line at the end."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    width = 0

    def show(done: int, total: int) -> None:
        nonlocal width
        line = f"{doing} {done + 1:,} of {total:,}"
        width = len(line)
        print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print(f"\r{' ' * width}\r", end="", file=sys.stderr, flush=True)


class WaitNotice:
    """What a long wait is for: one line that is redrawn, or in a log a new line now and then."""

    def __init__(self) -> None:
        self._shown = ""
        self._lines_logged = 0

    def __call__(self, doing: str, seconds: float) -> None:
        if not sys.stderr:
            return
        line = f"{seconds:.0f} s: {printable(doing)}"
        if not sys.stderr.isatty():
            if seconds >= _LOG_EVERY_SECONDS * (self._lines_logged + 1):
                self._lines_logged += 1
                print(f"solpi-doctor: {line}".replace("##", "# #"), file=sys.stderr, flush=True)
            return
        room = shutil.get_terminal_size().columns - 1
        if len(line) > room:
            line = f"{line[: room // 2]}...{line[len(line) - room + room // 2 + 3 :]}"
        if seconds < _TERMINAL_AFTER_SECONDS:
            line = ""
        if line != self._shown:
            print(f"\r{' ' * len(self._shown)}\r{line}", end="", file=sys.stderr, flush=True)
            self._shown = line
