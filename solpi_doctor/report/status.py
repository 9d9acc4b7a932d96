"""The report of `status`."""

from typing import Literal

from solpi_doctor.report.base import Report
from solpi_doctor.report.doctor import Mechanism
from solpi_doctor.report.period import PeriodTotals
from solpi_doctor.report.session_summary import SessionSummary


class MechanismStatus(Mechanism):
    """`counts` tells what it did in the session or the period, and is empty without one."""

    counts: dict[str, int] = {}  # noqa: RUF012


class StatusReport(Report):
    """With `--since`, `period` takes the place of `session`.

    With `--follow`, `news` has the ids of the findings that this report is the first to announce.
    """

    command: Literal["status"] = "status"
    session: SessionSummary | None = None
    period: PeriodTotals | None = None
    news: tuple[str, ...] = ()
    archive_checked: bool = False
    mechanisms: dict[str, MechanismStatus]
