"""What `--keep NAME` protects, and the choice that is left when no cure spares it."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import PurePath

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.checks.common.naming import culprit_of
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.turning_off import package_of
from solpi_doctor.planning.cheapest_cure import Choice, Limits, takeable
from solpi_doctor.solpi.config.file import MECHANISMS
from solpi_doctor.system.errors import UsageError


def limits_in(facts: InstallFacts, keep: Sequence[str], so_far: Limits) -> Limits:
    """Limits only grow, since a broken file can hide a package or a mechanism at first."""
    names = _names_in(facts)
    kept = {protected for name in keep for protected in names.get(name.casefold(), ())}
    wanted = set(facts.mechanisms_on)
    if len(facts.loading_copies) == 1:
        wanted.add(facts.loading_copies[0].extension.path)
    if facts.trust.ground == "extension" and not facts.trust.headless:
        wanted.update(facts.others_with_hook("project_trust"))
    return replace(so_far, kept=so_far.kept | kept, wanted=so_far.wanted | wanted)


def require_known(facts: InstallFacts, keep: Sequence[str]) -> None:
    """Settings that cannot be read may list any name."""
    names = _names_in(facts)
    for name in keep:
        if name.casefold() not in names and not facts.settings.broken:
            paths = (extension.path for extension in facts.inventory.loading)
            shown = dict.fromkeys([*MECHANISMS, *(culprit_of(facts, path).name for path in paths)])
            nearest = get_close_matches(name, shown, n=1)
            hint = f"Did you mean {nearest[0]}?" if nearest else f"Known: {', '.join(shown)}."
            raise UsageError(f"--keep {name!r} names no extension and no mechanism. {hint}")


def dilemma(finding: Finding, limits: Limits) -> str | None:
    """For a finding that is left, although some change would clear it."""
    is_kept = any(map(limits.bars, takeable(finding)))
    losses = [
        limits.risks.get(remedy.changes, remedy.loses)
        for remedy in finding.remedies
        if remedy.changes in limits.risks or limits.bars(remedy) or remedy.needs_consent
    ]
    if not any(losses):
        return None
    spared = "all that --keep names" if is_kept else "what you may rely on"
    return (
        f"No cure for {finding.code} ({finding.subject}) spares {spared}. Mend it by hand, leave "
        f"it as it is, or accept that {', or that '.join(filter(None, dict.fromkeys(losses)))}."
    )


def other_way(choice: Choice, limits: Limits) -> str | None:
    """For a mechanism that goes off in place of a risk."""
    passed_over = (remedy.changes for found in choice.clears for remedy in takeable(found))
    risks = dict.fromkeys(limits.risks[taken] for taken in passed_over if taken in limits.risks)
    if choice.remedy.cost != "mechanism-off" or not risks or limits.kept:
        return None
    key = choice.remedy.takes_from[0]
    return f"With --keep {key}, that stays on, and instead {'; '.join(risks)}."


def _names_in(facts: InstallFacts) -> dict[str, set[str]]:
    """Each way to name a mechanism, a package or a file, and what it stands for."""
    names = {key.casefold(): {key} for key in MECHANISMS}
    for extension in facts.inventory.extensions:
        path = extension.path
        spellings = [culprit_of(facts, path).name, path, PurePath(path).name, PurePath(path).stem]
        if package := package_of(extension, facts.inventory):
            spellings += [package.source, package.path, package.name or package.source]
        for spelling in spellings:
            names.setdefault(spelling.casefold(), set()).add(path)
    return names
