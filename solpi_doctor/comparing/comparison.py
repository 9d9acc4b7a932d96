"""Which findings came and went between two installs, and which differences bear on them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Finding, worst_first
from solpi_doctor.checks.common.portable_names import SOLPI
from solpi_doctor.comparing.causes import Cause, causes_of, culprits_of
from solpi_doctor.comparing.differences import FAILS, UNREACHABLE
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.report.compare import InstallDifference

# These are effects. They go with a finding, and still leave its cause to be found.
_EFFECTS = ("mechanism", "tool")
# Everything rests on these, so they are the suspects where nothing nearer changed.
_FOUNDATIONS = (("program", "pi"), ("program", "node"), ("package", SOLPI))


class Diagnosed(NamedTuple):
    facts: InstallFacts
    findings: Sequence[Finding]

    def ranks(self) -> dict[Cause, int]:
        """How bad each cause is at its worst. The worst is 0."""
        ranks: dict[Cause, int] = {}
        for finding in worst_first(self.findings):
            for cause in causes_of(self.facts, finding):
                ranks.setdefault(cause, finding.rank)
        return ranks


def came(before: Diagnosed, after: Diagnosed) -> list[Finding]:
    """AFTER's findings with a cause that BEFORE lacks, or has in a milder form."""
    earlier = before.ranks()
    return [
        finding
        for finding in after.findings
        if any(
            cause not in earlier or earlier[cause] > finding.rank
            for cause in causes_of(after.facts, finding)
        )
    ]


def went(before: Diagnosed, after: Diagnosed) -> list[Finding]:
    """BEFORE's findings of which nothing is left."""
    later = after.ranks()
    return [
        finding for finding in before.findings if causes_of(before.facts, finding).isdisjoint(later)
    ]


def suspects(
    facts: InstallFacts, finding: Finding, differences: Sequence[InstallDifference]
) -> list[InstallDifference]:
    """The differences that concern the finding's culprit, or what it names."""
    blamed = {culprit.name for culprit in culprits_of(facts, finding)}
    related = [row for row in differences if _concerns(row, finding, blamed)]
    causes = [row for row in related if row.topic not in _EFFECTS]
    causes = causes or [row for row in differences if (row.topic, row.name) in _FOUNDATIONS]
    return causes + [row for row in related if row.topic in _EFFECTS]


def _concerns(row: InstallDifference, finding: Finding, blamed: set[str]) -> bool:
    match row.topic:
        case "order":
            return not blamed.isdisjoint(row.involves)
        case "package" | "extension":
            return any(name in blamed or _tells_of(finding, name) for name in row.involves)
        case "mechanism":
            is_broken = row.after in (UNREACHABLE, FAILS)
            return is_broken and _names(f"{finding.subject} {finding.fix}", row.name)
        case "config":
            return _names(f"{finding.subject} {finding.message} {finding.fix}", row.name)
        case "setting" | "flag":
            return _names(f"{finding.subject} {finding.message}", row.name)
        case _:
            return _names(finding.subject, row.name)


def _tells_of(finding: Finding, owner: str) -> bool:
    """Nearly every message speaks of SoL-Pi, so only a subject counts for that."""
    if owner == SOLPI:
        return finding.subject == SOLPI
    return re.search(rf"(?<![\w-]){re.escape(owner)}(?![\w-])", finding.message) is not None


def _names(text: str, name: str) -> bool:
    """Whether the name stands by itself, and not as a part of a path or of a longer name."""
    return re.search(rf"(?<![\w/\\-]){re.escape(name)}(?![\w/\\-])", text) is not None
