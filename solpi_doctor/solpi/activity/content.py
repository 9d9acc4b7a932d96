"""Reading a log a second time, for the text behind chosen events."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from solpi_doctor.pi.sessions.log import JsonLines
from solpi_doctor.pi.sessions.transcript import call_text, entry_text
from solpi_doctor.solpi.activity.event import TOOL_EVENTS, Event
from solpi_doctor.solpi.activity.outcome import Outcome


def contents(path: str, events: Iterable[Event]) -> Iterator[tuple[Event, str, str]]:
    """Each event, in the log's order, with its call's arguments and its own entry's text."""
    asked: defaultdict[int, list[Event]] = defaultdict(list)
    ended: defaultdict[int, list[Event]] = defaultdict(list)
    for event in events:
        ended[event.at.line].append(event)
        if event.call and event.type in TOOL_EVENTS:
            asked[event.call.at.line].append(event)
    arguments: dict[Event, str] = {}
    for line, entry in JsonLines(path):
        for event in asked.get(line, ()):
            assert event.call
            arguments[event] = call_text(entry, event.call.id, event.call.repeat)
        for event in ended.get(line, ()):
            text = entry_text(entry, with_calls=False) if _owns_its_entry(event) else ""
            yield event, arguments.pop(event, ""), text


def _owns_its_entry(event: Event) -> bool:
    """The others share an entry with the event of the reply or the result."""
    if event.type == "reducer":
        return event.outcome in (Outcome.NO_ROUTE, Outcome.CALL_FAILED)
    return event.type != "pack" and not (event.call and event.call.at == event.at)
