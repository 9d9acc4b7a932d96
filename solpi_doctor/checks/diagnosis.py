"""The one runner: from facts and a policy to findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from solpi_doctor.catalogue.finding import Finding, Reason
from solpi_doctor.catalogue.reasons.doctor import DOCTOR_CHECK_FAILED
from solpi_doctor.checks.policies import Policy, for_doctor
from solpi_doctor.checks.registry import Check, Need, check, checks_of
from solpi_doctor.checks.search_result import SearchResult, with_its_cause
from solpi_doctor.pi.actions import CommandTarget
from solpi_doctor.system.errors import described


class _Found(NamedTuple):
    check: Check
    finding: Finding


@dataclass(frozen=True)
class Diagnosis:
    facts: Sequence[Any]
    # Each finding, in order, with the check that made it.
    made_by: dict[Finding, Check]
    # The checks that the policy asks for, and that lacked a fact or threw.
    not_run: Sequence[Check]
    # What a check had to observe and could not, so that finding nothing is no all-clear.
    not_tried: tuple[str, ...]

    @property
    def findings(self) -> list[Finding]:
        return list(self.made_by)

    def has_tried(self, finding: Finding, earlier: "Diagnosis") -> bool:
        """Whether these facts would show a finding of `earlier`, if its cause were still there."""
        made = (maker for own, maker in earlier.made_by.items() if _is_the_same(finding, own))
        return all(self._covers(finding, maker, earlier) for maker in made)

    def _covers(self, finding: Finding, maker: Check, earlier: "Diagnosis") -> bool:
        # What files alone showed, files show again. A need that `covers` is about a run either way.
        needs = (need for need in maker.observes if need.covers or finding.basis == "observed")
        sides = (_of_type(maker.takes[0], side.facts) for side in (self, earlier))
        return maker not in self.not_run and all(
            need.covers(now, then, finding) if need.covers else need.is_met(now)
            for need, now, then in product(needs, *sides)
        )


def diagnose(*facts: Any, policy: Policy | None = None) -> list[Finding]:
    return run_checks(*facts, policy=policy).findings


def run_checks(*facts: Any, policy: Policy | None = None) -> Diagnosis:
    """With no policy, that of `doctor` for the first of the facts.

    Commands are rendered for the install among the facts, or for a `CommandTarget` among them.
    """
    policy = policy or for_doctor(facts[0])
    searched = _of_type(SearchResult, facts)
    found: list[_Found] = []
    not_run = []
    observed: dict[Need, type] = {}
    for each in checks_of({"given", *policy.subjects}):
        runs = product(*(_of_type(kind, facts) for kind in each.takes))
        outcomes = [_outcome(each, arguments, policy, searched) for arguments in runs]
        findings = [finding for outcome in outcomes for finding in outcome or ()]
        found += (_Found(each, finding) for finding in findings)
        if not outcomes or None in outcomes or any(map(is_failed_check, findings)):
            not_run.append(each)
        observed |= dict.fromkeys(each.observes, each.takes[0])
    target = _command_target(facts)
    made_by: dict[Finding, Check] = {}
    for maker, finding in _joined(list(_one_for_each_cause(found))):
        made_by.setdefault(finding.rendered(target), maker)
    lacking = (
        need.lacking_in(fact) for need, kind in observed.items() for fact in _of_type(kind, facts)
    )
    return Diagnosis(facts, made_by, not_run, tuple(filter(None, lacking)))


def is_failed_check(finding: Finding) -> bool:
    return finding.code == DOCTOR_CHECK_FAILED.code


def _is_the_same(known: Finding, other: Finding) -> bool:
    """The other may lack the culprit that a search found for the known one."""
    return known.id == other.id or (not other.culprits and known.blaming(()).id == other.id)


@check("given", explains=(_is_the_same,))
def already_known(finding: Finding) -> list[Finding]:
    """A finding among the facts, such as one whose culprit was searched for, is passed on."""
    return [finding]


def _of_type(kind: type, facts: Sequence[Any]) -> list[Any]:
    """A parameter of type `X | None` gets None when there is no X."""
    given = [fact for fact in facts if fact is not None and isinstance(fact, kind)]
    return given or ([None] if isinstance(None, kind) else [])


def _outcome(
    each: Check, arguments: Sequence[Any], policy: Policy, searched: Sequence[SearchResult]
) -> list[Finding] | None:
    """None when a fact is missing. One that throws costs only its own findings."""
    try:
        if not all(need.is_met(arguments[0]) for need in each.needs):
            return None
        findings = (with_its_cause(finding, searched) for finding in each.run(*arguments))
        rated = (
            finding if is_failed_check(finding) else policy.rate(each.subject, finding)
            for finding in findings
        )
        return [finding for finding in rated if finding]
    except Exception as error:
        message = f"The doctor's check {each.name} failed: {described(error)}"
        return [DOCTOR_CHECK_FAILED.finding(each.name, message)]


def _one_for_each_cause(found: Sequence[_Found]) -> Iterator[_Found]:
    real = [one for one in found if not is_failed_check(one.finding)]
    causes = [one for one in real if one.check.explains]
    with_errors = {one.check.subject for one in real if one.finding.severity == "error"}
    for one in found:
        is_needless = any(_explains(cause, one) for cause in causes) or (
            one.check.last_resort and with_errors - {one.check.subject}
        )
        if not is_needless or is_failed_check(one.finding):
            yield one


def _joined(found: list[_Found]) -> list[_Found]:
    for one in [one for one in found if one.check.joins and not is_failed_check(one.finding)]:
        for index, other in enumerate(found):
            is_other = other.check is not one.check and not other.check.joins
            if (
                is_other
                and one.check.joins
                and (both := one.check.joins(one.finding, other.finding))
            ):
                found[index] = _Found(other.check, both)
                found.remove(one)
                break
    return found


def _explains(cause: _Found, other: _Found) -> bool:
    return cause.check is not other.check and any(
        rule.code == other.finding.code
        if isinstance(rule, Reason)
        else rule(cause.finding, other.finding)
        for rule in cause.check.explains
    )


def _command_target(facts: Sequence[Any]) -> CommandTarget:
    # Asked by name, so that reading a log does not import the facts of an install.
    targets = _of_type(CommandTarget, [getattr(fact, "command_target", fact) for fact in facts])
    return next(iter(targets), CommandTarget())
