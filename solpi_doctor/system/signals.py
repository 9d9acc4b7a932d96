"""Ending on a signal without leaving anything behind."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

ENDING_SIGNALS = tuple(
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
)
_CLEAN_UP_SECONDS = 5.0
# A signal reaches only the main thread. The others look at this while they wait.
ENDING = threading.Event()


def exit_on_signals() -> None:
    """Turn each ending signal into SystemExit, so that clean-up code runs."""
    deaf_until = 0.0

    def leave(number: int, _frame: object) -> None:
        nonlocal deaf_until
        # A second Ctrl-C would cut short the clean-up that the first one began.
        if time.monotonic() >= deaf_until:
            deaf_until = time.monotonic() + _CLEAN_UP_SECONDS
            ENDING.set()
            raise SystemExit(128 + number)

    for number in ENDING_SIGNALS:
        # Under nohup, a hang-up is meant to be ignored.
        if number != getattr(signal, "SIGHUP", None) or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, leave)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold ending signals back until the block is done."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    # A signal mask would do the same, but child processes inherit it.
    previous = {
        number: signal.signal(number, lambda arrived, _frame: held.append(arrived))
        for number in ENDING_SIGNALS
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        for arrived in held:
            signal.raise_signal(arrived)
