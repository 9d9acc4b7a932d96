"""The report of `selftest`."""

from typing import Literal

from solpi_doctor.install.trial import Trial
from solpi_doctor.report.base import Report
from solpi_doctor.report.doctor import Mechanism, ProbeEntry


class SelftestReport(Report):
    command: Literal["selftest"] = "selftest"
    # SoL-Pi is not expected here, so nothing of it was judged.
    without_solpi: bool = False
    complete: bool
    pi_version: str | None
    # `ran` is true when every trial of the mechanism passed.
    mechanisms: dict[str, Mechanism]
    probe: ProbeEntry | None = None
    trials: tuple[Trial, ...]
    # The same under --no-session. These show how each mechanism degrades, and fail nothing.
    without_session: tuple[Trial, ...]
    notes: tuple[str, ...]

    def is_complete(self) -> bool:
        return self.complete
