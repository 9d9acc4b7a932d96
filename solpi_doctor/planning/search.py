"""The search for a cure: try the cheapest remedies together, and learn from what is left."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.examine.budget import Budget, BudgetSpentError
from solpi_doctor.examine.culprit import with_culprits
from solpi_doctor.examine.examine import examine_files
from solpi_doctor.examine.experiments import once_each
from solpi_doctor.examine.install_files import InstallFiles, read_install
from solpi_doctor.examine.reading import with_originals
from solpi_doctor.install.changes import Change
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import ChangeError, Setup, apply
from solpi_doctor.planning.cheapest_cure import Choice, DeadEnd, Limits, cheapest_cure, takeable
from solpi_doctor.planning.keeping import limits_in


@dataclass(frozen=True)
class Goal:
    diagnose: Callable[[InstallFacts], Sequence[Finding]]
    # Whether a finding has to go.
    counts: Callable[[Finding], bool]
    keep: Sequence[str]


@dataclass(frozen=True)
class Attempt:
    choices: Sequence[Choice]
    setup: Setup
    facts: InstallFacts
    findings: Sequence[Finding]
    was_searched: bool = False

    @property
    def has_started(self) -> bool:
        return self.facts.probe.has_started


class PlanSearch:
    """Every finding that was ever met stays on the list, and the cure is chosen afresh for all.

    So a fault that hid behind another is mended, and a step that a later one covers is dropped.
    """

    def __init__(self, files: InstallFiles, goal: Goal, budget: Budget) -> None:
        self.limits = Limits()
        self.dead_ends: set[DeadEnd] = set()
        self._files, self._setup, self._goal, self._budget = files, files.setup, goal, budget
        self._faults: dict[Hashable, Finding] = {}
        self._examine = once_each(self._start)

    def best(self) -> Attempt:
        """The last attempt in which every step did its part, and nothing kept Pi from starting."""
        best = attempt = self._attempt([], self._setup)
        with suppress(BudgetSpentError):
            while True:
                has_held = self._learn(attempt)
                choices, setup = self._next_cure()
                is_settled = _changes_of(choices) == _changes_of(attempt.choices)
                if (has_held or is_settled) and (attempt.has_started or not best.has_started):
                    best = attempt
                if not is_settled:
                    attempt = self._attempt(choices, setup)
                elif attempt.was_searched:
                    break
                else:
                    # Searching is dear, so it waits until all that is known has been used.
                    attempt = self._with_culprits(attempt)
        return best

    def _start(self, setup: Setup) -> InstallFacts:
        self._budget.spend()
        is_same_pi = setup.target.pi == self._files.setup.target.pi
        toolchain = self._files.facts.toolchain if is_same_pi else None
        # It is judged as it will be once the patch is applied, not as something assumed.
        return examine_files(read_install(replace(setup, changes=()), toolchain))

    def _attempt(self, choices: Sequence[Choice], setup: Setup) -> Attempt:
        facts = self._examine(setup)
        return Attempt(choices, setup, facts, self._goal.diagnose(facts))

    def _with_culprits(self, attempt: Attempt) -> Attempt:
        def judge(setup: Setup) -> Sequence[Finding]:
            return self._goal.diagnose(self._examine(setup))

        counted = list(filter(self._goal.counts, attempt.findings))
        others = [finding for finding in attempt.findings if finding not in counted]
        counted = with_culprits(attempt.setup, attempt.facts, counted, judge)
        return replace(attempt, findings=[*counted, *others], was_searched=True)

    def _learn(self, attempt: Attempt) -> bool:
        """Whether each step did its part. One whose remedy is still called for did not."""
        self.limits = limits_in(attempt.facts, self._goal.keep, self.limits)
        has_held = True
        for finding in filter(self._goal.counts, attempt.findings):
            # A finding that is back with other remedies has another cause, such as the next rival.
            self._faults[finding.id, tuple(remedy.changes for remedy in finding.remedies)] = finding
            if self._give_up(finding, _changes_of(attempt.choices)):
                has_held = False
        return has_held

    def _next_cure(self) -> tuple[list[Choice], Setup]:
        choices = cheapest_cure(list(self._faults.values()), self.limits, self.dead_ends)
        self._setup = setup = with_originals(self._setup, _changes_of(choices))
        for choice in choices:
            try:
                new = (change for change in choice.remedy.changes if change not in setup.changes)
                setup = apply(setup, new)
            except ChangeError:
                for finding in choice.clears:
                    self._give_up(finding, choice.remedy.changes)
                return self._next_cure()
        return choices, setup

    def _give_up(self, finding: Finding, changes: Sequence[Change]) -> bool:
        """Never again to take the finding's remedies that these changes include. Are there any?"""
        useless = [remedy for remedy in takeable(finding) if set(remedy.changes) <= set(changes)]
        self.dead_ends.update((finding.id, remedy.changes) for remedy in useless)
        return bool(useless)


def _changes_of(choices: Sequence[Choice]) -> list[Change]:
    return [change for choice in choices for change in choice.remedy.changes]
