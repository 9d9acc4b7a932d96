"""All tuning of Python's cycle collector."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def tune_for_a_short_run() -> None:
    """Start-up makes many objects and no cycles. Scanning them, also at exit, only costs time."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def leave_inherited_objects_alone() -> None:
    """In a forked process, to scan an object is to copy its page."""
    gc.freeze()


@contextmanager
def collection_paused() -> Iterator[None]:
    """For work that builds many small lasting objects, which the collector would scan in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
