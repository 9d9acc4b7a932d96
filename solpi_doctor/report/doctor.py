"""The report of `doctor`."""

from typing import Literal

from solpi_doctor.install.probe import ProbeOutcome
from solpi_doctor.pi.inventory import Extension, Package
from solpi_doctor.report.base import Report
from solpi_doctor.report.config_summary import ConfigSummary
from solpi_doctor.system.model import Frozen


class Mechanism(Frozen):
    """Null is unknown. `ran` needs a session log, which `doctor` does not read."""

    enabled: bool | None = None
    reachable: bool | None = None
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


class DoctorReport(ConfigSummary, Report):
    command: Literal["doctor"] = "doctor"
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
    notes: tuple[str, ...] = ()
