"""Which session, and which of its events, `trace` is asked for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.processes import running_pis
from solpi_doctor.pi.sessions.running import likely_sessions
from solpi_doctor.pi.sessions.store import SessionFile, find_sessions
from solpi_doctor.report.outcomes import MEANINGS, is_failure, meaning_of
from solpi_doctor.solpi.activity.content import contents
from solpi_doctor.solpi.activity.event import TOOL_EVENTS, Event
from solpi_doctor.solpi.activity.outcome import REPLAYED, Outcome
from solpi_doctor.solpi.activity.summary import SessionActivity
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.needle import Needle

TYPES = (*MEANINGS, "error")

_SHORTEST_SESSION_PREFIX = 8


def chosen_logs(
    locations: Locations,
    evidence: str | None,
    session: str | None,
    pid: int | None,
    all_projects: bool,
) -> tuple[Sequence[SessionFile], str | None]:
    """The logs to try in turn, and `evidence`, unless that turned out to name a session."""
    if pid is not None and session is not None:
        raise UsageError("Give --session or --pid, not both.")
    if pid is not None:
        log = likely_sessions(running_pis(), locations).get(pid)
        return ((log,) if log else ()), evidence
    may_be_session = session is None and len(evidence or "") >= _SHORTEST_SESSION_PREFIX
    if may_be_session and (named := find_sessions(locations, evidence, all_projects=all_projects)):
        return named, None
    return find_sessions(locations, session, all_projects=all_projects), evidence


@dataclass(frozen=True)
class EventFilter:
    types: frozenset[str] = frozenset()
    needle: Needle | None = None
    limit: int | None = None

    @classmethod
    def of(cls, types: Collection[str], search: str | None, limit: int | None) -> Self:
        names = {
            name.strip().lower().replace("-", "_") for typed in types for name in typed.split(",")
        }
        if unknown := sorted(names - set(TYPES)):
            raise UsageError(f"Unknown type {unknown[0]!r}. The types are: {', '.join(TYPES)}.")
        if "call" in names:
            names.update(TOOL_EVENTS)
        return cls(frozenset(names), None if search is None else Needle(search), limit)

    def apply(self, events: list[Event], activity: SessionActivity) -> list[Event]:
        if self.types:
            events = [event for event in events if self._has_type(event)]
        else:
            ran = activity.ran()
            events = [event for event in events if not _is_idle(event, ran)]
        if self.needle is None:
            return events
        return [
            event
            for event, *texts in contents(activity.session.path, events)
            if any(map(self.needle.search, (*_words(event), *texts)))
        ]

    def _has_type(self, event: Event) -> bool:
        return event.type in self.types or (is_failure(event) and "error" in self.types)


def _is_idle(event: Event, ran: dict[str, bool | None]) -> bool:
    """What a mechanism had no part in is shown only when its type is asked for."""
    if event.type == "reducer":
        is_on = ran["evidencePreservingReducer"]
        return event.outcome is Outcome.NOT_LISTED or (event.outcome in REPLAYED and not is_on)
    return event.type == "pack" and ran["observationPack"] is False


def _words(event: Event) -> tuple[str, ...]:
    meaning = meaning_of(event)
    call = (event.call.id, event.call.tool) if event.call else ()
    code = meaning.reason.code if meaning.reason else ""
    return (
        *call,
        event.at.entry,
        event.object or "",
        meaning.label,
        event.detail,
        event.error,
        code,
    )
