"""The report of `sessions`."""

from typing import Literal

from solpi_doctor.report.base import Report
from solpi_doctor.report.session_summary import SessionSummary
from solpi_doctor.system.model import Frozen


class ListedSession(SessionSummary):
    """`mechanisms` has the `counts` of `status`, by config key."""

    mechanisms: dict[str, dict[str, int]]


class Process(Frozen):
    pid: int
    cwd: str
    session: str | None
    basis: Literal["inferred"] = "inferred"


class SessionsReport(Report):
    """`total` counts the sessions in scope before any filter. `next_offset` is null at the end."""

    command: Literal["sessions"] = "sessions"
    all_projects: bool = False
    total: int = 0
    next_offset: int | None = None
    sessions: tuple[ListedSession, ...] = ()
    processes: tuple[Process, ...] = ()
