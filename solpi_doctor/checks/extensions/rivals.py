"""The extensions that claim one thing: their names, their finding, and how to keep just one."""

from collections.abc import Iterable, Sequence

from solpi_doctor.catalogue.finding import Finding, Reason, Remedy, Severity
from solpi_doctor.checks.common.naming import name_of, source_of
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import (
    at_once,
    for_the_author,
    for_them_all,
    give_up,
    turn_off,
)
from solpi_doctor.checks.extensions.duplicates import duplicates_in
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.system.phrases import listed
from solpi_doctor.system.text import printable

# The paths of the extensions that claim one thing, in load order.
Rivals = tuple[str, ...]


def claimants_by_name(claims: Iterable[tuple[str, Iterable[str]]]) -> dict[str, list[str]]:
    claimants: dict[str, list[str]] = {}
    for path, names in claims:
        for name in dict.fromkeys(names):
            claimants.setdefault(name, []).append(path)
    return claimants


def by_rivals(
    facts: InstallFacts, claimants: Iterable[tuple[str, list[str]]]
) -> dict[Rivals, list[str]]:
    """What the same extensions contest is one finding."""
    names: dict[Rivals, list[str]] = {}
    for name, paths in claimants:
        if len(paths) > 1 and not is_one_package(facts, paths):
            names.setdefault(tuple(paths), []).append(name)
    return names


def is_one_package(facts: InstallFacts, paths: Sequence[str]) -> bool:
    """Whether they are copies, which have a finding of their own."""
    if all(map(facts.is_solpi, paths)) and facts.probe.has_started:
        return True
    return any(duplicate.explains(list(paths)) for duplicate in duplicates_in(facts))


def clash_finding(
    facts: InstallFacts,
    reason: Reason,
    contested: Sequence[str],
    rivals: Rivals,
    message: str,
    remedies: Sequence[Remedy],
    severity: Severity | None = None,
) -> Finding:
    users = without_builtins(facts, rivals)
    mend = f"choose something other than {listed(contested)}"
    if own := list(filter(None, (for_the_author(facts, path, mend) for path in users))):
        # Only a way that leaves the candidate on has exact changes.
        remedies = [own[-1], *(remedy for remedy in remedies if remedy.changes)]
    return reason.finding(
        ", ".join(contested),
        printable(message),
        remedies,
        severity=severity,
        location=source_of(facts, users[-1]),
        evidence=users if len(users) > 1 else (),
        culprits=[culprit_of(facts, path) for path in users],
    )


def keep_any_one(facts: InstallFacts, rivals: Rivals, tools: Sequence[str] = ()) -> list[Remedy]:
    """For each claimant from the last, the ways to end the claims of all the others."""
    remedies = []
    for kept in reversed(rivals):
        others, lead = (
            [path for path in rivals if path != kept],
            f"To keep {rival_name(facts, kept)}",
        )
        if others != without_builtins(facts, others):
            continue
        ways = [
            give_up(facts, path, tools, lead) if tools else [turn_off(facts, path, lead)]
            for path in others
        ]
        remedies += for_them_all(ways, lead)
    return remedies


def turn_all_off(facts: InstallFacts, rivals: Rivals) -> Remedy:
    remedies = [turn_off(facts, path) for path in without_builtins(facts, rivals)]
    return at_once(remedies, "To turn those extensions off")


def without_builtins(facts: InstallFacts, paths: Iterable[str]) -> list[str]:
    builtin = {claimant.path for claimant in facts.claims.claimants or () if claimant.builtin}
    return [path for path in paths if path not in builtin]


def rival_name(facts: InstallFacts, path: str) -> str:
    return name_of(facts, path) if without_builtins(facts, [path]) else f"Pi's {path}"


def rival_names(facts: InstallFacts, paths: Rivals) -> str:
    return listed([rival_name(facts, path) for path in paths])


def all_of(facts: InstallFacts, paths: Rivals) -> str:
    names = rival_names(facts, paths)
    if len(paths) == 1:
        return names
    return f"{names} both" if len(paths) == 2 else f"{names} all"
