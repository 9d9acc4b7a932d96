"""Words that the reports on sessions share."""

from contextlib import suppress
from datetime import datetime

from solpi_doctor.system.text import counted

_UNITS = ("KB", "MB", "GB", "TB")


def local_time(time: str | None, pattern: str = "%Y-%m-%d %H:%M") -> str:
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(time or "").astimezone().strftime(pattern)
    return "-"


def size(count: int) -> str:
    if count < 10_000:
        return counted(count, "byte")
    power = min((len(str(count)) - 1) // 3, len(_UNITS))
    return f"{count / 1000**power:,.1f} {_UNITS[power - 1]}"
