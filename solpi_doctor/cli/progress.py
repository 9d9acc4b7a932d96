"""A line of progress on stderr, for a terminal only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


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
