"""Believing a `then_run` marked succeeded, because the SoL-Pi that ran it is still installed."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.sessions.entry_fields import spelled
from solpi_doctor.pi.sessions.store import SessionFile, sessions_folder
from solpi_doctor.solpi.activity.outcome import Outcome
from solpi_doctor.solpi.activity.summary import SessionActivity, Tally
from solpi_doctor.solpi.copies import SolPiCopy
from solpi_doctor.solpi.known_bugs import FALSE_SUCCESS
from solpi_doctor.system.files import is_same_place, is_within

# Nothing but the missing exit line speaks against these.
_MILD_DOUBTS = ("truncated", "no_archive")


@dataclass(frozen=True)
class InstalledFix:
    locations: Locations
    copies: Sequence[SolPiCopy]

    def confirm(self, activity: SessionActivity) -> SessionActivity:
        if not any(map(_is_mildly_doubted, activity.tallies)) or not self._ran(activity.session):
            return activity
        tallies = (
            tally.but(outcome=Outcome.SUCCEEDED, detail="") if _is_mildly_doubted(tally) else tally
            for tally in activity.tallies
        )
        return activity.but(tallies=tuple(tallies))

    def _ran(self, session: SessionFile) -> bool:
        if not self.copies or any(copy.has(FALSE_SUCCESS) for copy in self.copies):
            return False
        if session.parent or not is_within(session.path, sessions_folder(self.locations)):
            return False
        if not is_same_place(session.cwd or "", self.locations.project):
            return False
        return self._last_change < (session.started or "")

    @cached_property
    def _last_change(self) -> str:
        """Of the files that hold the fix, and of those that say which SoL-Pi loads."""
        paths = [self.locations.settings_path("user"), self.locations.settings_path("project")]
        for copy in self.copies:
            paths += [copy.extension.path, copy.entry]
            paths += map(str, Path(copy.entry).parent.glob("extensions/action-fusion/*"))
        return spelled(datetime.fromtimestamp(max(_change_times(paths), default=0), UTC))


def _change_times(paths: Iterable[str]) -> Iterable[float]:
    for path in paths:
        # npm and `cp -p` set st_mtime back. On Windows st_ctime is when the file was made.
        with suppress(OSError):
            status = os.stat(path)
            yield max(status.st_ctime, status.st_mtime)


def _is_mildly_doubted(tally: Tally) -> bool:
    return tally.outcome is Outcome.UNCONFIRMED and tally.detail in _MILD_DOUBTS
