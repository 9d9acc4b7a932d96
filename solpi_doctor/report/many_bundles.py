"""The report of `doctor --from` on several bundles."""

from typing import Literal

from solpi_doctor.catalogue.culprit import Culprit
from solpi_doctor.report.base import Report
from solpi_doctor.system.model import Frozen


class SharedCause(Frozen):
    """`finding` is the id of the finding that tells of it, in the words of the first bundle."""

    finding: str
    code: str
    culprits: tuple[Culprit, ...]
    bundles: tuple[str, ...]
    fix: str


class BundleEntry(Frozen):
    """`problem` says why the file could not be read, and then nothing else is known."""

    name: str
    path: str
    problem: str | None = None
    created: str | None = None
    pi_version: str | None = None
    solpi_version: str | None = None
    # What the bundle's run did not try. With any, a lack of faults does not mean sound.
    not_tried: tuple[str, ...] = ()


class ManyBundlesReport(Report):
    command: Literal["doctor"] = "doctor"
    causes: tuple[SharedCause, ...]
    bundles: tuple[BundleEntry, ...]
