"""A session's events, counted: the facts behind `status` and `sessions`."""

from collections import Counter, defaultdict
from typing import Self

from pydantic import model_validator

from solpi_doctor.pi.sessions.log import LogDamage
from solpi_doctor.pi.sessions.store import KNOWN_VERSION, SessionFile
from solpi_doctor.solpi.activity.event import Event
from solpi_doctor.solpi.activity.event_list import whole_session
from solpi_doctor.solpi.activity.outcome import (
    OUTCOMES_OF,
    REPLAYED,
    UNREMARKABLE,
    EventType,
    Outcome,
)
from solpi_doctor.solpi.activity.then_run import proves_fusion
from solpi_doctor.solpi.activity.timeline import Timeline, read_timeline
from solpi_doctor.system.model import Frozen


class Tally(Frozen):
    """The events that are alike. `line` is that of the last; `totals` sums their numbers."""

    type: EventType
    outcome: Outcome
    detail: str = ""
    error: str = ""
    tool: str = ""
    is_resolved: bool = False
    count: int
    line: int
    calls: tuple[str, ...] = ()
    objects: tuple[str, ...] = ()
    exit_codes: tuple[int, ...] = ()
    totals: dict[str, int] = {}  # noqa: RUF012

    @model_validator(mode="after")
    def _can_happen(self) -> Self:
        if self.outcome not in OUTCOMES_OF[self.type]:
            raise ValueError("no event of this type has this outcome")
        return self


class SessionActivity(Frozen):
    session: SessionFile
    damage: LogDamage
    ledger_damage: LogDamage | None = None
    model: str | None = None
    first_entry_time: str | None = None
    # None for a log that may have been parted from its archive.
    has_archive: bool | None = False
    has_occ_state: bool = False
    tallies: tuple[Tally, ...] = ()

    def select(self, event_type: EventType, *outcomes: Outcome) -> list[Tally]:
        return [
            tally
            for tally in self.tallies
            if tally.type == event_type and (not outcomes or tally.outcome in outcomes)
        ]

    def count(self, event_type: EventType, *outcomes: Outcome) -> int:
        return sum(tally.count for tally in self.select(event_type, *outcomes))

    def by_outcome(self, event_type: EventType) -> Counter[Outcome]:
        counts: Counter[Outcome] = Counter()
        for tally in self.select(event_type):
            counts[tally.outcome] += tally.count
        return counts

    def total(self, number: str, event_type: EventType, *outcomes: Outcome) -> int:
        return sum(tally.totals.get(number, 0) for tally in self.select(event_type, *outcomes))

    @property
    def shows_solpi(self) -> bool:
        asked = self.count("then_run") > self.count("then_run", Outcome.NOT_REQUESTED)
        return asked or self.has_archive or self.has_occ_state or any(self.ran().values())

    def ran(self) -> dict[str, bool | None]:
        """By config key: whether the log shows the mechanism at work. None if it cannot tell."""
        seen = {
            "actionFusion": self._has_fused(),
            "observationPack": self.has_archive,
            "evidencePreservingReducer": self.count("reducer") > self.count("reducer", *REPLAYED),
            "onlineContextCompact": self.has_occ_state,
        }
        # A skipped line may have held the only sign of a mechanism.
        is_understood = self.session.version <= KNOWN_VERSION or bool(self.tallies)
        is_whole = self.session.has_header and is_understood and not self.damage.has_gaps
        return {key: ran if ran or is_whole else None for key, ran in seen.items()}

    def _has_fused(self) -> bool | None:
        if any(proves_fusion(tally.outcome, tally.detail) for tally in self.select("then_run")):
            return True
        return None if self.count("then_run", Outcome.UNCONFIRMED) else False


def read_activity(session: SessionFile, agent_dir: str | None = None) -> SessionActivity:
    return summarise(read_timeline(session, agent_dir, whole_session))


def summarise(timeline: Timeline) -> SessionActivity:
    alike: defaultdict[tuple[object, ...], list[Event]] = defaultdict(list)
    for event in timeline.events:
        key = event.type, event.outcome, event.detail, event.error, _tool(event), event.is_resolved
        alike[key].append(event)
    models = (event.detail for event in reversed(timeline.events) if event.type == "request")
    return SessionActivity(
        session=timeline.session,
        damage=timeline.damage,
        ledger_damage=timeline.ledger_damage,
        model=next(filter(None, models), None),
        first_entry_time=timeline.first_entry_time,
        has_archive=timeline.has_archive,
        has_occ_state=timeline.has_occ_state,
        tallies=tuple(map(_tally, alike.values())),
    )


def _tool(event: Event) -> str:
    names_a_tool = event.type == "then_run" or event.outcome is Outcome.CHANGED_FILES
    return event.call.tool if event.call and names_a_tool else ""


def _tally(events: list[Event]) -> Tally:
    last = events[-1]
    totals: dict[str, int] = {}
    for event in events:
        for name, number in event.numbers.items():
            totals[name] = totals.get(name, 0) + number
    exits = {event.numbers.get("exit_code", 0) for event in events} if "exit_code" in totals else ()
    totals.pop("exit_code", None)
    listed = [] if last.outcome in UNREMARKABLE else events
    return Tally(
        type=last.type,
        outcome=last.outcome,
        detail=last.detail,
        error=last.error,
        tool=_tool(last),
        is_resolved=last.is_resolved,
        count=sum(event.times for event in events),
        line=last.at.line,
        calls=tuple(call_id for event in listed for call_id in event.call_ids()),
        objects=tuple(dict.fromkeys(event.object for event in listed if event.object)),
        exit_codes=tuple(sorted(filter(None, exits))),
        totals=totals,
    )
