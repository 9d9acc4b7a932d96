"""A point in the past, as people type one."""

import re
from datetime import UTC, datetime, time, timedelta

from solpi_doctor.system.errors import UsageError

_AGO = re.compile(r"([0-9]+) ?(h|hours?|d|days?|w|weeks?)(?: ago)?")
_UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}
_DAYS_BACK = {"today": 0, "yesterday": 1}


def past_moment(typed: str, now: datetime) -> datetime:
    """In UTC. A date or time with no zone is local. Raises UsageError."""
    try:
        moment = _parsed(typed.strip(), now).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        raise UsageError(
            f"{typed!r} is no time. Give a date such as 2026-01-31, an age such as 12h, 30d or 2w, "
            "`today` or `yesterday`."
        ) from None
    if moment > now:
        raise UsageError(f"{typed!r} is in the future.")
    return moment


def _parsed(text: str, now: datetime) -> datetime:
    if age := _AGO.fullmatch(text.lower()):
        return now - int(age[1]) * _UNITS[age[2][0]]
    if text.lower() in _DAYS_BACK:
        day = now.astimezone().date() - timedelta(days=_DAYS_BACK[text.lower()])
        return datetime.combine(day, time())
    return datetime.fromisoformat(text.upper())
