"""Saying what a long wait is for. The command line listens; a library's caller hears nothing."""

from collections.abc import Callable
from contextvars import ContextVar

# Each thread has its own, so experiments that run side by side stay silent.
LISTENER: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


def tell(doing: str, seconds: float) -> None:
    """`doing` is empty when the wait is over."""
    if listener := LISTENER.get():
        listener(doing, seconds)
