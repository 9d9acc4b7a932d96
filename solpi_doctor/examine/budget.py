"""How many starts of Pi a search may use."""

import threading
from collections.abc import Callable

DEFAULT_STARTS = 30


class BudgetSpentError(Exception):
    pass


class Budget:
    """`progress` is told how many starts are done, and how many are allowed, before each."""

    def __init__(self, starts: int, progress: Callable[[int, int], None] | None = None) -> None:
        self.starts = starts
        self.used = 0
        self.was_exceeded = False
        self._progress = progress
        self._lock = threading.Lock()

    def spend(self) -> None:
        with self._lock:
            if self.used >= self.starts:
                self.was_exceeded = True
                raise BudgetSpentError
            if self._progress:
                self._progress(self.used, self.starts)
            self.used += 1
