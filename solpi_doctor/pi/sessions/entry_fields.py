"""Reading the fields of a log entry, any of which may be absent or of another type."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

Fields = Mapping[str, Any]

LONGEST_NAME = 1000

_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?Z")
_NUMBER = (int, float)
_LARGEST_COUNT = 2**53


def string_at(fields: Fields, key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""


def name_at(fields: Fields, key: str) -> str:
    """An id or a name, cut short if it is too long to be one."""
    value = fields.get(key)
    return value[:LONGEST_NAME] if isinstance(value, str) else ""


def count_at(fields: Fields, key: str) -> int:
    return as_count(fields.get(key))


def as_count(value: object) -> int:
    return int(value) if isinstance(value, _NUMBER) and 0 <= value <= _LARGEST_COUNT else 0


def object_at(fields: Fields, key: str) -> Fields:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def objects_at(fields: Fields, key: str) -> list[Fields]:
    return objects_in(fields.get(key))


def objects_in(value: object) -> list[Fields]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def time_of(entry: Fields) -> str | None:
    return as_time(string_at(entry, "timestamp"))


def spelled(moment: datetime) -> str:
    """The moment as Pi writes one."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def as_time(timestamp: str) -> str | None:
    """The timestamp, if it has the form in which Pi writes one. These sort as text."""
    return timestamp if _TIME.fullmatch(timestamp) else None
