"""The text that a person would read in a log entry."""

import json
from collections.abc import Iterator

from solpi_doctor.pi.sessions.entry_fields import Fields, name_at, object_at, objects_at, string_at

_TEXT_KEYS = ("content", "text", "thinking", "summary", "command", "output", "errorMessage")
_LABEL_KEYS = ("name", "label")


def entry_text(entry: Fields, *, with_calls: bool = True) -> str:
    """Prompts, replies, arguments, results, summaries and errors; not the system prompt."""
    message = object_at(entry, "message")
    if message.get("role") == "system":
        return ""
    body = message or object_at(entry, "data") or entry
    pieces = [string_at(entry, key) for key in _LABEL_KEYS]
    for part in (*objects_at(body, "content"), body):
        if part.get("type") != "toolCall":
            pieces += (string_at(part, key) for key in _TEXT_KEYS)
        elif with_calls:
            pieces += (string_at(part, "name"), _arguments_text(part))
    return "\n".join(filter(None, pieces))


def call_text(entry: Fields, call_id: str, repeat: int) -> str:
    """The arguments of the call in a reply that has this id, after `repeat` others that do."""
    blocks = objects_at(object_at(entry, "message"), "content")
    calls = (block for block in blocks if block.get("type") == "toolCall")
    same_id = [call for call in calls if name_at(call, "id") == call_id]
    return _arguments_text(same_id[repeat]) if repeat < len(same_id) else ""


def _arguments_text(call: Fields) -> str:
    return "\n".join(_flattened(object_at(call, "arguments"), ""))


def _flattened(value: object, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _flattened(child, f"{name}.{key}" if name else key)
    elif isinstance(value, list):
        for index, child in enumerate(value):
            yield from _flattened(child, f"{name}[{index}]")
    else:
        yield f"{name}: {value if isinstance(value, str) else json.dumps(value)}"
