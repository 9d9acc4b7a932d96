"""Words that the reports on sessions share."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from solpi_doctor.render.view import Section
from solpi_doctor.report.session_summary import ModelUse
from solpi_doctor.system.text import counted

REQUEST_ERRORS = {
    "rate_limit": "rate limit or quota",
    "timeout": "timeout",
    "login": "login",
    "context_full": "context full",
    "server": "server error",
    "network": "network",
    "other": "other error",
}

_UNITS = ("KB", "MB", "GB", "TB")


def local_time(time: str | None, pattern: str = "%Y-%m-%d %H:%M") -> str:
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(time or "").astimezone().strftime(pattern)
    return "-"


def model_section(models: Sequence[ModelUse]) -> Section:
    return Section("Requests", [(use.model or "unknown model", _requests(use)) for use in models])


def _requests(use: ModelUse) -> str:
    words = counted(use.requests, "request")
    if use.tokens:
        words += f", {counted(use.tokens, 'token')}"
    if use.failed:
        causes = (
            f"{count:,} {REQUEST_ERRORS.get(kind, kind)}" for kind, count in use.failed.items()
        )
        words += f"; {sum(use.failed.values()):,} failed: {', '.join(causes)}"
    return words


def size(count: int) -> str:
    if count < 10_000:
        return counted(count, "byte")
    power = min((len(str(count)) - 1) // 3, len(_UNITS))
    return f"{count / 1000**power:,.1f} {_UNITS[power - 1]}"
