"""The report of `trace`."""

from typing import Any, Literal

from solpi_doctor.catalogue.finding import Severity
from solpi_doctor.report.base import Report
from solpi_doctor.report.session_summary import SessionSummary
from solpi_doctor.solpi.activity.outcome import EventType
from solpi_doctor.system.model import Frozen


class TraceEvent(Frozen):
    """`follows` is the index of the listed event above this one in the session's tree.

    `active` is false on a branch that was left. `inherited` is true for what a fork copied.
    `error` is why a request failed; or `tool`, for a failed call whose outcome does not say so.
    """

    type: EventType
    outcome: str
    detail: str = ""
    error: str = ""
    code: str | None = None
    severity: Severity | None = None
    failed: bool = False
    resolved: bool = False
    time: str | None = None
    line: int
    entry: str
    follows: int | None = None
    active: bool = True
    inherited: bool = False
    tool: str | None = None
    tool_call_id: str | None = None
    object: str | None = None
    numbers: dict[str, int] = {}  # noqa: RUF012
    arguments: str | None = None
    text: str | None = None


class TracedObject(Frozen):
    id: str
    path: str
    integrity: Literal["verified", "unverified", "failed"]


class TraceReport(Report):
    """`matched` counts the events before `--limit`. `entries` are the log's own, on request."""

    command: Literal["trace"] = "trace"
    session: SessionSummary | None = None
    pid: int | None = None
    matched: int = 0
    events: tuple[TraceEvent, ...] = ()
    objects: tuple[TracedObject, ...] = ()
    entries: tuple[dict[str, Any], ...] | None = None
