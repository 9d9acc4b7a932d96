"""What the search for a culprit found. It is a fact, which the runner adds to its symptom."""

from collections.abc import Sequence
from dataclasses import dataclass

from solpi_doctor.catalogue.culprit import Culprit
from solpi_doctor.catalogue.finding import Finding, Remedy, cheapest_first
from solpi_doctor.pi.actions import FindCulprit


@dataclass(frozen=True)
class SearchResult:
    symptom_id: str
    cause: str
    remedies: Sequence[Remedy]
    culprits: Sequence[Culprit] = ()


def is_unexplained(finding: Finding) -> bool:
    """A check that cannot name the cause sends the user to `fix-plan`."""
    return not finding.culprits and any(remedy.does(FindCulprit) for remedy in finding.remedies)


def with_its_cause(finding: Finding, results: Sequence[SearchResult]) -> Finding:
    """Remedies for the cause take the place of the advice on how to look for it."""
    result = next((result for result in results if result.symptom_id == finding.id), None)
    if result is None or not is_unexplained(finding):
        return finding
    others = (remedy for remedy in finding.remedies if not remedy.does(FindCulprit))
    return finding.blaming(result.culprits).but(
        message=f"{finding.message} {result.cause}",
        remedies=cheapest_first([*result.remedies, *others]),
    )
