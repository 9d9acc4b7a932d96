"""Collecting a session's events, in little memory when only their counts are wanted."""

from collections.abc import Callable, Hashable

from solpi_doctor.solpi.activity.event import Event, Position
from solpi_doctor.solpi.activity.outcome import UNREMARKABLE

# Events that are alike are folded into one when this gives the same for their places.
Folding = Callable[[Position], Hashable]


def whole_session(_: Position) -> None:
    """The folding for totals."""


class EventList:
    def __init__(self, folding: Folding | None) -> None:
        self.events: list[Event] = []
        self._folding = folding
        self._folded: dict[Hashable, Event] = {}

    def add(self, event: Event) -> None:
        """For an event that a later entry may still change."""
        self.events.append(event)

    def add_final(self, event: Event) -> None:
        if self._folding is None:
            self.events.append(event)
            return
        tool = event.call.tool if event.call else ""
        key = event.type, event.outcome, event.detail, event.error, tool, self._folding(event.at)
        folded = self._folded.get(key)
        if folded is None:
            event.earlier_call_ids = None if event.outcome in UNREMARKABLE else []
            self._folded[key] = event
            self.events.append(event)
            return
        if folded.earlier_call_ids is not None and folded.call:
            folded.earlier_call_ids.append(folded.call.id)
        folded.at, folded.call = event.at, event.call
        folded.times += 1
        for name, number in event.numbers.items():
            folded.numbers[name] = folded.numbers.get(name, 0) + number
