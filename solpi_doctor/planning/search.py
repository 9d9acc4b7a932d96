"""The search for a cure: try the cheapest remedies together, and learn from what is left."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from solpi_doctor.catalogue.finding import Finding, Remedy
from solpi_doctor.checks.diagnosis import Diagnosis
from solpi_doctor.examine.budget import Budget, BudgetSpentError
from solpi_doctor.examine.culprit import search_culprits
from solpi_doctor.examine.examine import examine_files
from solpi_doctor.examine.experiments import once_each
from solpi_doctor.examine.install_files import InstallFiles, read_install
from solpi_doctor.examine.reading import with_originals
from solpi_doctor.install.changes import Change
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import ChangeError, Setup, apply
from solpi_doctor.planning.cheapest_cure import Choice, DeadEnd, Limits, cheapest_cure, takeable
from solpi_doctor.planning.consequences import (
    can_be_compared,
    protections_lost,
    shown_by_files,
    shown_by_pi,
)
from solpi_doctor.planning.keeping import limits_in
from solpi_doctor.planning.protections import protections_in


@dataclass(frozen=True)
class Goal:
    # From the facts of an install, and what a search for culprits found.
    diagnose: Callable[..., Diagnosis]
    # Whether a finding has to go.
    counts: Callable[[Finding], bool]
    keep: Sequence[str]


@dataclass(frozen=True)
class Attempt:
    choices: Sequence[Choice]
    setup: Setup
    facts: InstallFacts
    diagnosis: Diagnosis
    was_searched: bool = False
    # What differs from the first sound start, and is no step's named loss.
    side_effects: Sequence[str] = ()

    @property
    def findings(self) -> list[Finding]:
        return self.diagnosis.findings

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
        self._seen_in: dict[str, Diagnosis] = {}
        self._faults: dict[Hashable, Finding] = {}
        self._protections: dict[str, str] = {}
        self._first_start: InstallFacts | None = None
        self._read = once_each(self._files_of)
        self._examine = once_each(self._start)

    def best(self) -> Attempt:
        """The last attempt in which every step did its part, and nothing kept Pi from starting."""
        best = attempt = self._attempt([], self._setup)
        with suppress(BudgetSpentError):
            while True:
                has_held = self._learn(attempt)
                choices, setup = self._next_cure(attempt.facts)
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

    def has_tried(self, choice: Choice, attempt: Attempt) -> bool:
        """Whether the faults that the step is for would have shown again."""
        return attempt.has_started and all(
            attempt.diagnosis.has_tried(fault, self._seen_in[fault.id]) for fault in choice.clears
        )

    def _files_of(self, setup: Setup) -> InstallFiles:
        is_same_pi = setup.target.pi == self._files.setup.target.pi
        toolchain = self._files.facts.toolchain if is_same_pi else None
        # It is judged as it will be once the patch is applied, not as something assumed.
        return read_install(replace(setup, changes=()), toolchain)

    def _start(self, setup: Setup) -> InstallFacts:
        self._budget.spend()
        return examine_files(self._read(setup))

    def _attempt(self, choices: Sequence[Choice], setup: Setup) -> Attempt:
        facts = self._examine(setup)
        attempt = Attempt(choices, setup, facts, self._goal.diagnose(facts))
        if not can_be_compared(facts):
            return attempt
        self._first_start = self._first_start or facts
        effects = list(shown_by_pi(self._first_start, facts, [step.remedy for step in choices]))
        if risks := [effect.clause for effect in effects if effect.is_risk]:
            # Which step did it is unknown, so each one that takes from an extension is in doubt.
            for remedy in (choice.remedy for choice in choices):
                if any(map(facts.inventory.find, remedy.takes_from)):
                    self._note_risk(remedy, _joined(remedy.loses, *risks))
        return replace(attempt, side_effects=[effect.clause for effect in effects])

    def _with_culprits(self, attempt: Attempt) -> Attempt:
        def judge(setup: Setup) -> Sequence[Finding]:
            return self._goal.diagnose(self._examine(setup)).findings

        counted = filter(self._goal.counts, attempt.findings)
        searched = search_culprits(attempt.setup, attempt.facts, counted, judge)
        diagnosis = self._goal.diagnose(attempt.facts, *searched)
        return replace(attempt, diagnosis=diagnosis, was_searched=True)

    def _learn(self, attempt: Attempt) -> bool:
        """Whether each step did its part. One whose remedy is still called for did not."""
        self.limits = limits_in(attempt.facts, self._goal.keep, self.limits)
        facts = attempt.facts
        for path, protection in protections_in(facts, attempt.findings).items():
            # What the stage saw of an extension outweighs an earlier guess from its source.
            if facts.probe.has_started or path not in self._protections:
                self._protections[path] = protection
        has_held = not any(self._is_ruled_out(choice) for choice in attempt.choices)
        for finding in filter(self._goal.counts, attempt.findings):
            self._seen_in[finding.id] = attempt.diagnosis
            # A finding that is back with other remedies has another cause, such as the next rival.
            self._faults[finding.id, tuple(remedy.changes for remedy in finding.remedies)] = finding
            if self._give_up(finding, _changes_of(attempt.choices)):
                has_held = False
        return has_held

    def _next_cure(self, facts: InstallFacts) -> tuple[list[Choice], Setup]:
        """Each choice's remedy names all that it was found to cost."""
        choices = cheapest_cure(list(self._faults.values()), self.limits, self.dead_ends)
        self._setup = setup = with_originals(self._setup, _changes_of(choices))
        costed = []
        for choice in choices:
            remedy, before = choice.remedy, self._read(setup).facts
            try:
                setup = apply(setup, (new for new in remedy.changes if new not in setup.changes))
            except ChangeError:
                for finding in choice.clears:
                    self._give_up(finding, remedy.changes)
                return self._next_cure(facts)
            consequences = [
                *protections_lost(remedy, self._first_start or facts, self._protections),
                *shown_by_files(before, self._read(setup).facts),
            ]
            loses = _joined(remedy.loses, *(found.clause for found in consequences))
            if any(found.is_risk for found in consequences) and self._note_risk(remedy, loses):
                return self._next_cure(facts)
            costed.append(replace(choice, remedy=remedy.but(loses=loses)))
        return costed, setup

    def _is_ruled_out(self, choice: Choice) -> bool:
        remedies = (remedy for finding in choice.clears for remedy in takeable(finding))
        is_forced = any(map(self.limits.bars, remedies))
        return choice.remedy.changes in self.limits.risks and not is_forced

    def _note_risk(self, remedy: Remedy, loses: str) -> bool:
        """Whether it is news."""
        risks = self.limits.risks
        self.limits = replace(self.limits, risks={remedy.changes: loses, **risks})
        return remedy.changes not in risks

    def _give_up(self, finding: Finding, changes: Sequence[Change]) -> bool:
        """Never again to take the finding's remedies that these changes include. Are there any?"""
        useless = [remedy for remedy in takeable(finding) if set(remedy.changes) <= set(changes)]
        self.dead_ends.update((finding.id, remedy.changes) for remedy in useless)
        return bool(useless)


def _changes_of(choices: Sequence[Choice]) -> list[Change]:
    return [change for choice in choices for change in choice.remedy.changes]


def _joined(*losses: str) -> str:
    clauses = (clause for loss in losses for clause in loss.split("; ") if clause)
    return "; ".join(dict.fromkeys(clauses))
