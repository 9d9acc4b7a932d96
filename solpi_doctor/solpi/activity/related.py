"""The events that one id leads to, earlier and later."""

from collections.abc import Iterator, Sequence

from solpi_doctor.pi.sessions.entry_fields import LONGEST_NAME
from solpi_doctor.pi.sessions.store import pasted_id, refuse_several
from solpi_doctor.solpi.activity.event import Event
from solpi_doctor.system.errors import UsageError


def related_events(events: Sequence[Event], typed: str) -> list[Event]:
    """The events of a tool call, an object or an entry; and those that share their objects.

    Raises UsageError when `typed` is a prefix of several ids.
    """
    wanted = _whole_id(events, typed)
    if wanted is None:
        return []
    named = [event for event in events if wanted in _ids(event)]
    calls = {event.call for event in named if event.call}
    objects = {event.object for event in named}
    if wanted not in objects:
        objects |= {event.object for event in events if event.call in calls}
    objects.discard(None)
    calls |= {event.call for event in events if event.call and event.object in objects}
    related = set(named)
    return [
        event
        for event in events
        if event in related or event.call in calls or event.object in objects
    ]


def _ids(event: Event) -> Iterator[str]:
    yield event.at.entry
    if event.call:
        yield event.call.id
    if event.object:
        yield event.object


def _whole_id(events: Sequence[Event], typed: str) -> str | None:
    # An event keeps only the start of a very long id.
    prefix = pasted_id(typed)[:LONGEST_NAME]
    if not prefix:
        raise UsageError("The id to trace cannot be empty.")
    ids = {found for event in events for found in _ids(event)}
    if typed in ids:
        return typed
    matches = sorted(found for found in ids if found.lower() == prefix) or sorted(
        found for found in ids if found.lower().startswith((prefix, f"obs_{prefix}"))
    )
    refuse_several(typed, matches, "ids")
    return matches[0] if matches else None
