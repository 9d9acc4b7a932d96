"""What `--keep NAME` protects, and the choice that is left when no cure spares it."""

from collections.abc import Sequence
from dataclasses import replace

from solpi_doctor.catalogue.culprit import named_by, refuse_typo
from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.checks.common.references import culprit_of, references_in
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.planning.cheapest_cure import Choice, Limits, takeable
from solpi_doctor.solpi.config.file import MECHANISMS
from solpi_doctor.system.errors import UsageError


def limits_in(facts: InstallFacts, keep: Sequence[str], so_far: Limits) -> Limits:
    """Limits only grow, since a broken file can hide a package or a mechanism at first."""
    kept = {protected for name in keep for protected in _named(facts, name)}
    wanted = set(facts.mechanisms_on)
    if len(facts.loading_copies) == 1:
        wanted.add(facts.loading_copies[0].extension.path)
    if facts.trust.ground == "extension" and not facts.trust.headless:
        wanted.update(facts.others_with_hook("project_trust"))
    return replace(so_far, kept=so_far.kept | kept, wanted=so_far.wanted | wanted)


def require_known(facts: InstallFacts, keep: Sequence[str]) -> None:
    """Settings that cannot be read may list any name."""
    for name in keep:
        if not _named(facts, name) and not facts.settings.broken:
            refuse_typo("--keep", name, references_in(facts), tuple(MECHANISMS))
            paths = (extension.path for extension in facts.inventory.loading)
            shown = dict.fromkeys([*MECHANISMS, *(culprit_of(facts, path).name for path in paths)])
            raise UsageError(
                f"--keep {name!r} names no extension and no mechanism. Known: {', '.join(shown)}."
            )


def _named(facts: InstallFacts, name: str) -> list[str]:
    """The config keys of mechanisms, and the paths of extensions."""
    keys = [key for key in MECHANISMS if key.casefold() == name.casefold()]
    return keys + [extension.path for extension in named_by(name, references_in(facts))]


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
