"""The report of `preflight`."""

from typing import Literal

from solpi_doctor.install.calls import CallOutcome
from solpi_doctor.install.shipment import Route
from solpi_doctor.install.trial import Trial
from solpi_doctor.report.base import Report
from solpi_doctor.report.claims import Contest
from solpi_doctor.report.doctor import Mechanism, ProbeEntry
from solpi_doctor.system.model import Frozen


class CandidateEntry(Frozen):
    path: str
    name: str | None
    version: str | None
    is_solpi: bool
    # Which of its files were tried.
    tried_as: Route = "folder"
    # Its author's own calls, and the providers' formats in which it was tried.
    calls: tuple[CallOutcome, ...] = ()
    formats: tuple[str, ...] = ()
    entry_points: tuple[str, ...]
    source_files: int
    # Null when Pi was not asked.
    loaded: bool | None
    would_lose: tuple[Contest, ...]
    would_take: tuple[Contest, ...]


class PreflightReport(Report):
    command: Literal["preflight"] = "preflight"
    # SoL-Pi is not expected here, so nothing of it was judged.
    without_solpi: bool = False
    complete: bool
    static: bool
    pi_version: str | None
    install_scope: Literal["user", "project"]
    # Null when only the host was checked.
    candidate: CandidateEntry | None
    load_order: tuple[str, ...]
    config: str | None
    probe: ProbeEntry
    # These four are empty unless the candidate is SoL-Pi; the last three also need --selftest.
    mechanisms: dict[str, Mechanism] = {}  # noqa: RUF012
    trials: tuple[Trial, ...] = ()
    without_session: tuple[Trial, ...] = ()
    notes: tuple[str, ...] = ()

    def is_complete(self) -> bool:
        return self.complete
