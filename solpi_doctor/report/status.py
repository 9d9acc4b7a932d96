"""The report of `status`."""

from typing import Literal

from solpi_doctor.report.base import Report
from solpi_doctor.report.session_summary import SessionSummary
from solpi_doctor.system.model import Frozen


class MechanismStatus(Frozen):
    """None is unknown. `counts` tells what it did in the session, and is empty without one."""

    enabled: bool | None = None
    reachable: bool | None = None
    ran: bool | None = None
    counts: dict[str, int] = {}  # noqa: RUF012


class StatusReport(Report):
    command: Literal["status"] = "status"
    session: SessionSummary | None = None
    mechanisms: dict[str, MechanismStatus]
