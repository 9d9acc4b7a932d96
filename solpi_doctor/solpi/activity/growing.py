"""A log that Pi is still writing."""

import time
from dataclasses import replace

import msgspec

from solpi_doctor.pi.sessions.store import session_at
from solpi_doctor.pi.sessions.watch import FileState, state_of
from solpi_doctor.solpi.activity.event import Event
from solpi_doctor.solpi.activity.event_list import whole_session
from solpi_doctor.solpi.activity.outcome import Outcome
from solpi_doctor.solpi.activity.summary import SessionActivity, summarise
from solpi_doctor.solpi.activity.timeline import Timeline, TimelineReader

# While OCC is at work the log looks stranded. It is so only after this many seconds of silence,
# by the step that is missing. Pi logs nothing while the model writes a summary.
_GRACE_SECONDS = {"no_compaction": 120.0, "no_reminder": 3.0, "no_request": 3.0}


class GrowingLog:
    """`history_lines` is how many lines hold what happened before the time `new_from`, or what a
    fork inherited."""

    def __init__(self, path: str, agent_dir: str, new_from: str) -> None:
        self.path = path
        self.history_lines = 0
        self._agent_dir = agent_dir
        self._new_from = new_from
        self._state: FileState | None = None
        self._reader: TimelineReader | None = None
        self._timeline: Timeline | None = None
        self._under_way: set[Event] = set()

    def poll(self) -> SessionActivity | None:
        """The session so far, if anything about it may have changed."""
        state = state_of(self.path)
        has_changed = state is not None and state != self._state
        if state and has_changed:
            self._read(state)
        if self._timeline is None or self._state is None:
            return None
        silence = time.time() - self._state.modified
        watched = self._timeline.events if has_changed else self._under_way
        under_way = {event for event in watched if _is_under_way(event, silence)}
        if not has_changed and under_way == self._under_way:
            return None
        self._under_way = under_way
        return summarise(_so_far(self._timeline, under_way))

    def _read(self, state: FileState) -> None:
        before, self._state = self._state, state
        is_appended = before and state.inode == before.inode and state.size >= before.size
        if self._reader and self._timeline and is_appended:
            self._timeline = self._reader.read()
            return
        session = session_at(self.path)
        self._reader = TimelineReader(session, self._agent_dir, whole_session, is_growing=True)
        timeline = self._reader.read()
        # Pi creates the file a moment before it writes the header.
        has_begun = session.has_header or timeline.events or timeline.damage.has_gaps
        self._timeline = timeline if has_begun else None
        forked = session.started if session.parent else None
        new_from = max(self._new_from, forked or "")
        self.history_lines = _history_lines(timeline, new_from, time.time() - state.modified)


def _history_lines(timeline: Timeline, new_from: str, silence: float) -> int:
    last = 0
    for event in timeline.events:
        # How a compaction that is under way ends is still to come.
        if _is_under_way(event, silence):
            break
        if event.at.timestamp < new_from:
            last = event.at.line
    return last


def _is_under_way(event: Event, silence: float) -> bool:
    is_stopped = event.outcome is Outcome.NOT_RESUMED and not event.is_resolved
    return is_stopped and silence < _GRACE_SECONDS[event.detail]


def _so_far(timeline: Timeline, under_way: set[Event]) -> Timeline:
    events = [
        msgspec.structs.replace(event, outcome=Outcome.UNDECIDED, detail="")
        if event in under_way
        else event
        for event in timeline.events
    ]
    session = timeline.session
    if events and (updated := events[-1].at.time):
        session = session.but(updated=updated)
    return replace(timeline, session=session, events=events)
