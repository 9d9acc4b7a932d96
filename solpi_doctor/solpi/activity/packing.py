"""ObservationPack's work: the log's large results and recalls, joined to the ledger."""

import os
from collections import defaultdict
from collections.abc import Sequence

from solpi_doctor.pi.sessions.entries import LoggedMessage
from solpi_doctor.pi.sessions.entry_fields import count_at
from solpi_doctor.pi.sessions.log import LogDamage
from solpi_doctor.pi.sessions.store import SessionFile, project_folder_name
from solpi_doctor.solpi.activity.branch import SentTools
from solpi_doctor.solpi.activity.event import TOOL_ERROR, Event, LoggedCall, Position
from solpi_doctor.solpi.activity.event_list import EventList
from solpi_doctor.solpi.activity.outcome import Outcome
from solpi_doctor.solpi.activity.sends import Sends, count_sends
from solpi_doctor.solpi.ledger import Ledger
from solpi_doctor.solpi.observation import observe

PAGE_NUMBERS = ("offset", "bytes")

_REFUSALS = ("Offset ", "Validation failed", "Operation aborted", "Tool call ")


class PackingReader:
    """After `conclude`, `has_archive` is None for a log that may be parted from its archive."""

    def __init__(self, session: SessionFile, events: EventList) -> None:
        self.has_archive: bool | None = False
        self.ledger_damage: LogDamage | None = None
        self._session = session
        self._events = events
        self._observations: list[Event] = []
        self._recalls: list[Event] = []
        self._sends: defaultdict[str, Sends] = defaultdict(Sends)

    def see_long_result(
        self, at: Position, call: LoggedCall, result: LoggedMessage
    ) -> Event | None:
        if found := observe(result):
            numbers = {"bytes": len(found.data)}
            event = Event(at, "pack", Outcome.ELIGIBLE, call, numbers=numbers, object=found.id)
            self._observations.append(event)
            self._events.add(event)
            return event
        return None

    def see_recall(self, at: Position, call: LoggedCall, result: LoggedMessage, text: str) -> None:
        event = Event(at, "recall", Outcome.RECALLED, call, object=call.object)
        if not result.is_error:
            event.numbers = {key: count_at(result.details or {}, key) for key in PAGE_NUMBERS}
        elif text.startswith(_REFUSALS):
            event.outcome, event.error = Outcome.REFUSED, TOOL_ERROR
        else:
            event.outcome, event.detail = Outcome.UNAVAILABLE, _why_unavailable(text)
        self._recalls.append(event)
        self._events.add(event)

    def conclude(self, ledgers: Sequence[Ledger], tools: SentTools | None) -> None:
        """`tools` is the list on the branch that Pi would resume."""
        sends = self._sends
        self.ledger_damage = count_sends(ledgers, sends)
        for event in self._observations:
            if sent := sends.get(event.object or ""):
                event.outcome = Outcome.PACKED if sent.placeholders else Outcome.ARCHIVED
                event.numbers |= {
                    "sent_whole": sent.full,
                    "placeholders": sent.placeholders,
                    "bytes_kept_out": sent.bytes_kept_out,
                }
                if tools and _cannot_recall(tools, sent):
                    event.outcome = Outcome.OUT_OF_REACH
        self._judge_recalls({*sends, *(event.object for event in self._observations)})
        has_recalled = any(event.outcome is Outcome.RECALLED for event in self._recalls)
        if sends or self.ledger_damage or has_recalled:
            self.has_archive = True
        elif self._observations and not self._lies_in_place():
            self.has_archive = None

    def _judge_recalls(self, known: set[str | None]) -> None:
        recalled_later: set[str | None] = set()
        for event in reversed(self._recalls):
            if event.outcome is Outcome.RECALLED:
                recalled_later.add(event.object)
            elif event.outcome is Outcome.UNAVAILABLE and event.object not in known:
                # A model can make an id up.
                event.outcome, event.detail, event.error = Outcome.UNKNOWN_ID, "", TOOL_ERROR
            elif event.outcome is Outcome.UNAVAILABLE:
                event.is_resolved = event.object in recalled_later

    def _lies_in_place(self) -> bool:
        folder = os.path.basename(os.path.dirname(self._session.path))
        return folder == project_folder_name(self._session.cwd or "")


def _why_unavailable(error: str) -> str:
    if error.startswith("Tool obs_recall not found"):
        return "no_tool"
    return "no_object" if error.startswith("Unknown observation id") else "unreadable"


def _cannot_recall(tools: SentTools, sent: Sends) -> bool:
    """A codemode script can call tools that the model is not sent."""
    is_offered = "obs_recall" in tools.then_run or "codemode" in tools.then_run
    return not is_offered and tools.since is not None and sent.last_placeholder >= tools.since
