"""The report of `compare`."""

from typing import Literal

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.report.base import Report
from solpi_doctor.system.model import Frozen

Topic = Literal[
    "mechanism", "program", "package", "extension", "order", "setting", "flag", "config", "tool"
]


class ComparedSide(Frozen):
    """`bundle` is null for this machine. `verified` says that a running Pi gave the answers."""

    bundle: str | None
    created: str
    project: str
    session: str | None
    format_version: int
    verified: bool
    # What this side's run did not try.
    not_tried: tuple[str, ...] = ()


class InstallDifference(Frozen):
    """Null is unknown. `explains` has the ids of the new findings that it seems to bear on."""

    topic: Topic
    name: str
    before: str | None
    after: str | None
    # The packages and loose extensions that have a part in it.
    involves: tuple[str, ...] = ()
    explains: tuple[str, ...] = ()

    def as_arrow(self) -> str:
        """Beside "absent", a package of unknown version is still known to be there."""
        return f"{self.before or 'present'} -> {self.after or 'present'}"


class CompareReport(Report):
    """`findings` are only those that came, or grew worse.

    `unconfirmed` are BEFORE's that AFTER does not show, and had no means to see.
    `unknown` could not be compared, because one side or both do not say.
    """

    command: Literal["compare"] = "compare"
    before: ComparedSide
    after: ComparedSide
    gone: tuple[Finding, ...]
    unconfirmed: tuple[Finding, ...]
    unchanged: tuple[Finding, ...]
    differences: tuple[InstallDifference, ...]
    unknown: tuple[InstallDifference, ...]
