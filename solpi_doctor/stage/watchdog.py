"""How long to wait for the staged Pi: a slow start is not a hang."""

import time

from solpi_doctor.stage.record import RunRecord
from solpi_doctor.system import progress
from solpi_doctor.system.limits import PROBE_SECONDS
from solpi_doctor.system.signals import ENDING

_LOOK_SECONDS = 0.02
_RELOADING_SCENES = ("fork", "reload", "new-session", "resume")


class TimeLimitError(Exception):
    """The record's `ending` says which limit it was."""


class Watchdog:
    """Progress is a new file loaded, a handler that runs for the first time, or a request.

    Mere output is none: a status line can be redrawn for ever.
    """

    def __init__(self, record: RunRecord, timeout: float | None) -> None:
        self._record, self._timeout = record, timeout
        self._began = self._progress_at = time.monotonic()
        self._looked_at = 0.0
        self._file_count = self._entries_seen = 0
        self._steps: set[tuple[object, ...]] = set()

    def note_progress(self) -> None:
        self._progress_at = time.monotonic()
        self._steps.clear()

    def check(self) -> None:
        """Raises TimeLimitError."""
        if ENDING.is_set():
            raise SystemExit
        now = time.monotonic()
        if now - self._looked_at < _LOOK_SECONDS:
            return
        self._looked_at = now
        self._look(now)
        is_stalled = now - self._progress_at >= PROBE_SECONDS + self._seconds_to_reload()
        if is_stalled if self._timeout is None else now - self._began > self._timeout:
            self._record.ending = "stalled" if is_stalled else "timeout"
            raise TimeLimitError
        progress.tell(self._doing(), now - self._began)

    def _seconds_to_reload(self) -> float:
        """For a new session Pi runs each extension's factory again, with no sign of progress."""
        record = self._record
        is_loading = record.scene in _RELOADING_SCENES and not record.journal.running
        return record.times["ready"] - record.times["launched"] if is_loading else 0

    def _look(self, now: float) -> None:
        self._record.journal.catch_up()
        known = len(self._steps), self._file_count
        latest = self._record.journal.entries[self._entries_seen :]
        self._entries_seen += len(latest)
        self._steps.update(
            (entry["type"], entry.get("path"), entry.get("event")) for entry in latest
        )
        self._file_count = self._record.loader.file_count
        if (len(self._steps), self._file_count) != known:
            self._progress_at = now

    def _doing(self) -> str:
        record = self._record
        if record.journal.running:
            handler = next(reversed(record.journal.running.values()))
            return f"Pi is in {handler['event']} of {handler['path']}"
        if "ready" in record.times:
            return f"Playing the scene {record.scene}"
        return f"Pi is loading {record.loader.latest}" if record.loader.latest else "Starting Pi"
