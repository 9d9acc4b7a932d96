"""The report of `status`."""

from collections.abc import Mapping
from typing import Literal, Self

from solpi_doctor.report.advice import ConfigAdvice
from solpi_doctor.report.base import Report
from solpi_doctor.report.doctor import Mechanism
from solpi_doctor.report.period import PeriodTotals
from solpi_doctor.report.savings import Figures, Savings
from solpi_doctor.report.session_summary import SessionSummary
from solpi_doctor.report.usage import Usage


class MechanismStatus(Mechanism):
    """`counts` tells what it did in the session or the period, and is empty without one."""

    counts: dict[str, int] = {}  # noqa: RUF012

    @classmethod
    def of(cls, state: Mechanism, ran: bool | None, counts: Mapping[str, int]) -> Self:
        return cls(**state.model_dump(exclude={"ran"}), ran=ran, counts=dict(counts))


class StatusReport(Report):
    """With `--since`, `period` takes the place of `session`.

    With `--follow`, `news` has the ids of the findings that this report is the first to announce.
    """

    command: Literal["status"] = "status"
    # SoL-Pi is not expected here, so nothing of it was judged.
    without_solpi: bool = False
    session: SessionSummary | None = None
    period: PeriodTotals | None = None
    usage: Usage | None = None
    # By config key. Empty if the logs record no tokens.
    savings: dict[str, Savings] = {}  # noqa: RUF012
    savings_together: Figures | None = None
    # They are in the bill, and in no account.
    sessions_too_long: int = 0
    advice: ConfigAdvice | None = None
    news: tuple[str, ...] = ()
    archive_checked: bool = False
    mechanisms: dict[str, MechanismStatus]
