"""The findings of many installs, grouped by cause."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from solpi_doctor.catalogue.culprit import Culprit
from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.comparing.causes import causes_of, culprits_of
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.report.many_bundles import SharedCause


class Sighting(NamedTuple):
    """One finding in one bundle. Those with the same code and `label` have the same cause."""

    bundle: str
    finding: Finding
    culprits: tuple[Culprit, ...]
    label: str


def sighting(bundle: str, facts: InstallFacts, finding: Finding) -> Sighting:
    culprits = culprits_of(facts, finding)
    labels = [f"{culprit.name} {culprit.version or ''}".rstrip() for culprit in culprits]
    labels = labels or sorted(cause.about for cause in causes_of(facts, finding))
    return Sighting(bundle, finding, culprits, ", ".join(labels))


def shared_causes(sightings: Iterable[Sighting]) -> list[tuple[Finding, SharedCause]]:
    """The worst first, and of those the commonest."""
    groups: defaultdict[tuple[str, str], list[Sighting]] = defaultdict(list)
    for seen in sorted(sightings, key=lambda seen: seen.finding.rank):
        groups[seen.finding.code, seen.label].append(seen)
    return sorted(
        map(_merged, groups.values()),
        key=lambda pair: (pair[0].rank, -len(pair[1].bundles)),
    )


def _merged(group: list[Sighting]) -> tuple[Finding, SharedCause]:
    first = group[0]
    bundles = tuple(dict.fromkeys(seen.bundle for seen in group))
    where = first.bundle
    if len(bundles) > 1:
        where = f"{len(bundles):,} bundles, such as {first.bundle}"
    finding = first.finding.but(
        id=f"{first.finding.code}:{first.label}",
        subject=first.label,
        message=f"In {where}: {first.finding.message}",
        culprits=first.culprits,
        evidence=bundles,
    )
    cause = SharedCause(
        finding=finding.id,
        code=finding.code,
        culprits=first.culprits,
        bundles=bundles,
        fix=finding.fix,
    )
    return finding, cause
