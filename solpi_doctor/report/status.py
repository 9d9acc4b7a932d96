"""The report of `status`."""

from typing import Literal

from solpi_doctor.report.base import Report
from solpi_doctor.report.doctor import Mechanism
from solpi_doctor.report.session_summary import SessionSummary


class MechanismStatus(Mechanism):
    """`counts` tells what it did in the session, and is empty without one."""

    counts: dict[str, int] = {}  # noqa: RUF012


class StatusReport(Report):
    command: Literal["status"] = "status"
    session: SessionSummary | None = None
    archive_checked: bool = False
    mechanisms: dict[str, MechanismStatus]
