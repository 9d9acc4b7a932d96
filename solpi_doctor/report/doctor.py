"""The report of `doctor`."""

from typing import TYPE_CHECKING, Literal, Self

from solpi_doctor.install.probe import FAILED_STARTS, Confinement, ProbeOutcome
from solpi_doctor.install.scenes import Day
from solpi_doctor.install.trial import Trial
from solpi_doctor.pi.inventory import Extension, Package
from solpi_doctor.report.base import Report
from solpi_doctor.report.config_summary import ConfigSummary
from solpi_doctor.system.model import Frozen

if TYPE_CHECKING:
    from solpi_doctor.install.facts import InstallFacts


class Mechanism(Frozen):
    """Null is unknown. `ran` needs a session log, which `doctor` does not read."""

    enabled: bool | None = None
    reachable: bool | None = None
    works: bool | None = None
    ran: bool | None = None


class ProgramEntry(Frozen):
    name: Literal["pi", "node", "npm"]
    path: str
    version: str | None
    package: str | None = None
    chosen: bool = True


class SolPiEntry(Frozen):
    path: str
    loaded_through: str
    loads: bool
    source: str | None
    repository: str | None
    commit: str | None
    release: str | None
    fork: str | None
    known_bugs: dict[str, str]


class TrustEntry(Frozen):
    headless: bool
    interactive: Literal["yes", "no", "ask"]
    reason: str


class ToolEntry(Frozen):
    owner: Literal["sol-pi", "builtin", "other", "absent"]
    path: str | None = None
    active: bool = False
    sent: bool | None = None


class ProbeEntry(Frozen):
    outcome: ProbeOutcome
    reason: str
    flags_applied: tuple[str, ...]
    flags_not_applied: tuple[str, ...]
    # What the kernel enforced. Null when no Pi was started.
    confinement: Confinement | None
    # The scenes that were played, and the model that they used.
    day: Day | None

    @property
    def failed_to_start(self) -> bool:
        return self.outcome in FAILED_STARTS

    @classmethod
    def of(cls, facts: "InstallFacts") -> Self:
        return cls(
            outcome=facts.probe.outcome,
            reason=facts.probe.why,
            flags_applied=tuple(facts.flags.forwarded()),
            flags_not_applied=facts.flags.not_applied,
            confinement=facts.probe.confinement,
            day=facts.probe.day,
        )


class HistoryEntry(Frozen):
    """How much of the history was read."""

    since: str
    sessions: int
    requests: int


class DoctorReport(ConfigSummary, Report):
    command: Literal["doctor"] = "doctor"
    # With it, `mechanisms`, `solpi` and `trials` are empty.
    without_solpi: bool = False
    mechanisms: dict[str, Mechanism]
    project: str
    agent_dir: str
    toolchain: tuple[ProgramEntry, ...]
    solpi: tuple[SolPiEntry, ...]
    packages: tuple[Package, ...]
    extensions: tuple[Extension, ...]
    trust: TrustEntry
    # Empty without a live answer.
    tools: dict[str, ToolEntry]
    probe: ProbeEntry
    trials: tuple[Trial, ...]
    # Null for a bundle that has none.
    history: HistoryEntry | None = None
    notes: tuple[str, ...] = ()
    # With the options that chose this install.
    fix_plan_command: str = "solpi-doctor fix-plan"
