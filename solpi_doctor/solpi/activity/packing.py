"""ObservationPack's work: the log's large results and recalls, joined to the ledger."""

import os
from collections.abc import Sequence

from solpi_doctor.pi.sessions.entry_fields import Fields, count_at, object_at
from solpi_doctor.pi.sessions.log import LogDamage
from solpi_doctor.pi.sessions.store import SessionFile, project_folder_name
from solpi_doctor.solpi.activity.branch import ToolList
from solpi_doctor.solpi.activity.event import Call, Event, Position
from solpi_doctor.solpi.activity.sends import Sends, count_sends
from solpi_doctor.solpi.observation import observe
from solpi_doctor.solpi.storage import Place


class PackingReader:
    """After `finish`, `has_archive` is None for a log that may be parted from its archive."""

    def __init__(self, session: SessionFile, roots: Sequence[Place]) -> None:
        self.has_archive: bool | None = False
        self.ledger_damage: LogDamage | None = None
        self._session = session
        self._roots = roots
        self._observations: list[Event] = []
        self._recalls: list[Event] = []

    def observation(self, at: Position, call: Call, result: Fields) -> Event | None:
        found = observe(result)
        if found is None:
            return None
        event = Event(at, "pack", "eligible", call, found.id, numbers={"bytes": len(found.data)})
        self._observations.append(event)
        return event

    def recall(self, at: Position, call: Call, result: Fields, text: str) -> Event:
        event = Event(at, "recall", "recalled", call, call.object)
        if not result.get("isError"):
            page = object_at(result, "details")
            event.numbers = {key: count_at(page, key) for key in ("offset", "bytes")}
        elif text.startswith(("Offset ", "Validation failed", "Operation aborted", "Tool call ")):
            event.outcome = "refused"
        else:
            causes = {"Tool obs_recall not found": "no_tool", "Unknown observation id": "no_object"}
            cause = next((word for start, word in causes.items() if text.startswith(start)), None)
            event.outcome, event.detail = "unavailable", cause or "unreadable"
        self._recalls.append(event)
        return event

    def finish(self, tools: ToolList | None) -> None:
        """`tools` is the list on the branch that Pi would resume."""
        sends, self.ledger_damage = count_sends(self._roots)
        for event in self._observations:
            if sent := sends.get(event.object or ""):
                event.outcome = "packed" if sent.placeholders else "archived"
                event.numbers |= {
                    "sent_whole": sent.full,
                    "placeholders": sent.placeholders,
                    "bytes_kept_out": sent.bytes_kept_out,
                }
                if tools and _cannot_recall(tools, sent):
                    event.outcome = "out_of_reach"
        self._judge_recalls({*sends, *(event.object for event in self._observations)})
        if sends or self.ledger_damage or any(e.outcome == "recalled" for e in self._recalls):
            self.has_archive = True
        elif self._observations and not self._lies_in_place():
            self.has_archive = None

    def _judge_recalls(self, known: set[str | None]) -> None:
        recalled_later: set[str | None] = set()
        for event in reversed(self._recalls):
            if event.outcome == "recalled":
                recalled_later.add(event.object)
            elif event.outcome == "unavailable" and event.object not in known:
                # A model can make an id up.
                event.outcome, event.detail = "unknown_id", ""
            elif event.outcome == "unavailable":
                event.is_resolved = event.object in recalled_later

    def _lies_in_place(self) -> bool:
        folder = os.path.basename(os.path.dirname(self._session.path))
        return folder == project_folder_name(self._session.cwd or "")


def _cannot_recall(tools: ToolList, sent: Sends) -> bool:
    """A codemode script can call tools that the model is not sent."""
    is_offered = "obs_recall" in tools.then_run or "codemode" in tools.then_run
    return not is_offered and tools.since is not None and sent.last_placeholder >= tools.since
