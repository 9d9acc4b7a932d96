"""The cheapest set of remedies that clears a set of findings, by what is known so far."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from solpi_doctor.catalogue.finding import CHEAPEST_FIRST, Finding, Remedy
from solpi_doctor.install.changes import Change, FileEdit, MendSyntax

# A finding's id, and changes that did not clear it.
DeadEnd = tuple[str, tuple[Change, ...]]


@dataclass(frozen=True)
class Choice:
    remedy: Remedy
    clears: tuple[Finding, ...]


@dataclass(frozen=True)
class Limits:
    """Each holds paths of extensions and keys of mechanisms, as `Remedy.takes_from` does."""

    # Named by the user.
    kept: frozenset[str] = frozenset()
    # SoL-Pi, an extension that withholds trust, and the mechanisms that are on. A mechanism may
    # still go off for the sake of what is kept, or in place of a risk.
    wanted: frozenset[str] = frozenset()
    # Changes that were found to remove a protection, grant a tool or send data elsewhere, and all
    # that they cost. They are made only where what is kept leaves no other way.
    risks: Mapping[tuple[Change, ...], str] = field(default_factory=dict)

    def bars(self, remedy: Remedy) -> bool:
        return not self.kept.isdisjoint(remedy.takes_from)


def cheapest_cure(
    findings: Sequence[Finding], limits: Limits, dead_ends: Collection[DeadEnd] = ()
) -> list[Choice]:
    """In the order in which to apply them. A finding with no usable remedy is left out.

    The finding whose best remedy is dearest chooses first, since that remedy often clears others.
    """
    options = {finding: _usable(finding, limits, dead_ends) for finding in findings}
    waiting = [finding for finding in findings if options[finding]]

    def cleared_by(remedy: Remedy) -> tuple[Finding, ...]:
        return tuple(found for found in waiting if _is_among(remedy, _untried(found, dead_ends)))

    def price(remedy: Remedy) -> tuple[int, ...]:
        return remedy.changes in limits.risks, *_price(remedy)

    choices = []
    while waiting:
        dearest = max(waiting, key=lambda finding: min(map(price, options[finding])))
        remedy = min(options[dearest], key=lambda option: (price(option), -len(cleared_by(option))))
        choices.append(Choice(remedy, cleared_by(remedy)))
        waiting = [finding for finding in waiting if finding not in choices[-1].clears]
    return sorted(choices, key=lambda choice: (_turn(choice), findings.index(choice.clears[0])))


def takeable(finding: Finding) -> list[Remedy]:
    return [remedy for remedy in finding.remedies if remedy.changes and not remedy.needs_consent]


def _untried(finding: Finding, dead_ends: Collection[DeadEnd]) -> list[Remedy]:
    return [remedy for remedy in takeable(finding) if (finding.id, remedy.changes) not in dead_ends]


def _usable(finding: Finding, limits: Limits, dead_ends: Collection[DeadEnd]) -> list[Remedy]:
    is_forced = any(map(limits.bars, takeable(finding)))
    is_at_risk = any(remedy.changes in limits.risks for remedy in takeable(finding))

    def is_allowed(remedy: Remedy) -> bool:
        if limits.bars(remedy) or (remedy.changes in limits.risks and not is_forced):
            return False
        gives_way = remedy.cost == "mechanism-off" and (is_forced or is_at_risk)
        return gives_way or limits.wanted.isdisjoint(remedy.takes_from)

    return list(filter(is_allowed, _untried(finding, dead_ends)))


def _price(remedy: Remedy) -> tuple[bool, bool, int]:
    """A flag has to be remembered at every start, so an edit that keeps the mechanism is better."""
    is_last_resort = remedy.rank >= CHEAPEST_FIRST.index("mechanism-off")
    needs_flags = not all(isinstance(change, FileEdit) for change in remedy.changes)
    return is_last_resort, needs_flags, remedy.rank


def _is_among(remedy: Remedy, options: Iterable[Remedy]) -> bool:
    return any(set(option.changes) <= set(remedy.changes) for option in options)


def _turn(choice: Choice) -> int:
    """Nothing else can edit a file that is not JSON, and no correction may undo a switching off."""
    if any(isinstance(change, MendSyntax) for change in choice.remedy.changes):
        return 0
    return 2 if choice.remedy.cost == "mechanism-off" else 1
