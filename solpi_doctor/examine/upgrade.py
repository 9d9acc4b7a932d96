"""What another Pi breaks and mends, beside the installed one."""

import re
from collections.abc import Iterator, Sequence

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.gates import GATE_INCOMPLETE
from solpi_doctor.catalogue.reasons.tools import TOOL_SURFACE_UNVERIFIED
from solpi_doctor.checks.diagnosis import Diagnosis
from solpi_doctor.pi.changelog import ChangelogEntry, entry_about
from solpi_doctor.report.compat import ChangeOfPi

# They say what was not tried.
_NO_FAULT_OF_PI = (GATE_INCOMPLETE.code, TOOL_SURFACE_UNVERIFIED.code)
# A name from code, which an ordinary word of a message is not.
_NAME = re.compile(r"\b(?:[A-Za-z][a-z0-9]*(?:[A-Z][a-z0-9]+)+|[A-Z]+(?:_[A-Z]+)+)\b")


def newly_broken(now: Sequence[Finding], today: Sequence[Finding]) -> list[Finding]:
    """Also what was there, and has become worse."""
    ranks = {finding.id: finding.rank for finding in today}
    return [found for found in now if found.id not in ranks or found.rank < ranks[found.id]]


def newly_fixed(now: Diagnosis, today: Diagnosis, set_aside: Sequence[str]) -> list[Finding]:
    """What was not tried again is not fixed."""
    ids = {finding.id for finding in now.findings}
    return [
        finding
        for finding in today.findings
        if finding.id not in ids
        and finding.code not in _NO_FAULT_OF_PI
        and now.has_tried(finding, today)
        and not any(culprit.path in set_aside for culprit in finding.culprits)
    ]


def changes_behind(
    new: Sequence[Finding], entries: Sequence[ChangelogEntry]
) -> Iterator[ChangeOfPi]:
    for finding in new:
        words = {
            *finding.evidence,
            finding.subject.rpartition(".")[2],
            *_NAME.findall(finding.message),
        }
        if finding.severity != "info" and (entry := entry_about(entries, words)):
            yield ChangeOfPi(finding_id=finding.id, **entry.model_dump())
