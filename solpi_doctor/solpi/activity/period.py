"""Reading many sessions day by day, with each entry counted once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from solpi_doctor.pi.sessions.entries import LogEntries
from solpi_doctor.pi.sessions.store import SessionFile
from solpi_doctor.solpi.activity.event import Event, Position
from solpi_doctor.solpi.activity.outcome import Outcome
from solpi_doctor.solpi.activity.summary import SessionActivity, summarise
from solpi_doctor.solpi.activity.timeline import TimelineReader
from solpi_doctor.solpi.savings.meter import Meter
from solpi_doctor.solpi.savings.reckoning import reckon
from solpi_doctor.solpi.savings.spending import Spending

# Logs that may hold the same entries, each after those that it may have copied.
Family = Sequence[SessionFile]

_MINUTE = len("2026-01-01T00:00")


class SessionInPeriod(NamedTuple):
    """What it did on each local day, and what that cost."""

    days: list[tuple[str, SessionActivity]]
    spending: Spending


def families(logs: Sequence[SessionFile]) -> list[Family]:
    """A fork or an export starts with the entry that its original starts with. That ties them
    together also when a file was moved, or a fork between the two was deleted."""
    if not _has_copies(logs):
        return [[log] for log in logs]
    by_first_entry: defaultdict[object, list[SessionFile]] = defaultdict(list)
    for log in logs:
        by_first_entry[_first_entry(log)].append(log)
    found: list[Family] = []
    for alike in by_first_entry.values():
        if _has_copies(alike):
            found.append(sorted(alike, key=lambda log: (bool(log.parent), log.started or "")))
        else:
            found += ([log] for log in alike)
    return found


def _has_copies(logs: Sequence[SessionFile]) -> bool:
    return any(log.parent for log in logs) or len({log.id for log in logs}) < len(logs)


def _first_entry(log: SessionFile) -> object:
    entries = (entry for _, entry in LogEntries(log.path) if entry.type != "session")
    return next(((entry.id, entry.timestamp) for entry in entries), log.path)


def read_period(family: Family, agent_dir: str, since: str) -> Iterator[SessionInPeriod]:
    """Each session from the time `since` on."""
    counted: set[int] = set()
    ids: set[str] = set()
    ids_with_ledgers: set[str] = set()
    for log in family:
        is_copy = log.parent is not None or log.id in ids
        calendar = _Calendar(since, log, counted if is_copy else set(), len(family) > 1)
        meter = Meter(calendar.day_of)
        reader = TimelineReader(log, agent_dir, calendar.day_of, sends_since=since, meter=meter)
        timeline = reader.read()
        days: dict[str, list[Event]] = {}
        for event in timeline.events:
            if day := calendar.day_of(event.at):
                days.setdefault(day, []).append(event)
            elif event.numbers.get("placeholders") and log.id not in ids_with_ledgers:
                days.setdefault(calendar.last_day, []).append(_only_its_sends(event))
        activities = [
            (day, summarise(replace(timeline, events=events)))
            for day, events in sorted(days.items()) or [(calendar.last_day, [])]
        ]
        yield SessionInPeriod(activities, reckon(meter, timeline, with_every_config=True))
        counted |= calendar.entries
        ids.add(log.id)
        if timeline.has_archive:
            ids_with_ledgers.add(log.id)


def _only_its_sends(output: Event) -> Event:
    """An output from before the period, or from a fork's parent, is still kept out of requests."""
    return Event(output.at, "pack", Outcome.PACKED, numbers=output.numbers, times=0)


class _Calendar:
    """Gives an entry its day; or None, if it is too old or was counted in another log."""

    def __init__(self, since: str, log: SessionFile, counted: set[int], has_kin: bool) -> None:
        self.last_day = _local_day((log.updated or since)[:_MINUTE]) or since[:10]
        self.entries: set[int] = set()
        self._since = since
        self._counted = counted
        self._has_kin = has_kin

    def day_of(self, at: Position) -> str | None:
        day = _local_day(at.timestamp[:_MINUTE])
        if day and at.timestamp < self._since:
            return None
        if self._has_kin:
            entry = hash((at.entry, at.timestamp))
            if entry in self._counted:
                return None
            self.entries.add(entry)
        return day or self.last_day


@lru_cache(maxsize=1024)
def _local_day(minute: str) -> str | None:
    try:
        return datetime.fromisoformat(f"{minute}Z").astimezone().date().isoformat()
    except (ValueError, OverflowError, OSError):
        return None
