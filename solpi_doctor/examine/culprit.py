"""When a start or a trial fails and nothing says why: take things away until the cause is left."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

from solpi_doctor.catalogue.finding import Finding, Remedy, run_this
from solpi_doctor.checks.common.naming import name_of
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import in_words, turn_off, update_solpi
from solpi_doctor.checks.host.toolchain import upgrade_pi
from solpi_doctor.checks.search_result import SearchResult, is_unexplained
from solpi_doctor.examine.experiments import once_each, with_trust_kept
from solpi_doctor.install.changes import Change, RemoveKey, SetFlags
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import ChangeError, Setup, apply
from solpi_doctor.install.turning_off import turning_off
from solpi_doctor.pi.host import read_host
from solpi_doctor.system.secrets import scrub
from solpi_doctor.system.text import printable

Judge = Callable[[Setup], Sequence[Finding]]
Item = TypeVar("Item")

# A fault that seems to need more than this is one that comes and goes.
_MOST_GUILTY = 3
# Without these, other extensions would load.
_LOADING_SETTINGS = ("packages", "extensions", "defaultProjectTrust")
_LOADING_FLAGS = ("--no-extensions", "--approve", "--no-approve")


def search_culprits(
    setup: Setup, facts: InstallFacts, findings: Iterable[Finding], judge: Judge
) -> list[SearchResult]:
    """For each of the findings that names no cause. `judge` starts Pi, from threads."""
    search = _Search(with_trust_kept(setup, facts), facts, once_each(judge))
    with ThreadPoolExecutor() as side_by_side:
        return list(filter(None, side_by_side.map(search.run, filter(is_unexplained, findings))))


def smallest_guilty_set(
    suspects: Sequence[Item], fails_with: Callable[[Sequence[Item]], bool]
) -> list[Item] | None:
    """All the suspects together fail. None when the failure does not repeat.

    The shortest run of suspects that fails ends in a guilty one. If that one passes alone, its
    accomplice is earlier in the run. So one among 31 takes six questions, and a pair twelve.
    """
    guilty: list[Item] = []
    while len(guilty) < _MOST_GUILTY:
        count = _shortest_failing_run(suspects, guilty, fails_with)
        if count == 0:
            return None if guilty else []
        guilty.insert(0, suspects[count - 1])
        suspects = suspects[: count - 1]
        if fails_with(guilty):
            return guilty
    return None


def _shortest_failing_run(
    suspects: Sequence[Item], guilty: Sequence[Item], fails_with: Callable[[Sequence[Item]], bool]
) -> int:
    lengths = range(len(suspects))
    return bisect_left(lengths, True, key=lambda length: fails_with([*suspects[:length], *guilty]))


@dataclass(frozen=True)
class _Search:
    setup: Setup
    facts: InstallFacts
    judge: Judge

    def run(self, symptom: Finding) -> SearchResult | None:
        try:
            return self._among_extensions(symptom)
        except ChangeError:
            # The settings cannot be edited, which has a finding of its own.
            return None

    def _among_extensions(self, symptom: Finding) -> SearchResult:
        facts = self.facts
        paths = [found.path for found in facts.inventory.loading if not facts.is_solpi(found.path)]

        def fails_with(kept: Sequence[str]) -> bool:
            dropped = [path for path in paths if path not in kept]
            return self._shows(symptom, self._without(dropped))

        guilty = smallest_guilty_set(paths, fails_with)
        if guilty is None:
            return _comes_and_goes(symptom)
        if not guilty:
            return self._among_settings(symptom, self._without(paths))
        names = " and ".join(name_of(facts, path) for path in guilty)
        cause = f"The cause is {names}" + (" together." if len(guilty) > 1 else ".")
        return SearchResult(
            symptom.id,
            f"{cause} That was found by starting Pi with fewer and fewer extensions.",
            [turn_off(facts, path, f"To turn {name_of(facts, path)} off") for path in guilty],
            [culprit_of(facts, path) for path in guilty],
        )

    def _among_settings(self, symptom: Finding, bare: Setup) -> SearchResult:
        removals = list(self._setting_removals())

        def fails_with(kept: Sequence[Change]) -> bool:
            removed = (removal for removal in removals if removal not in kept)
            return self._shows(symptom, apply(bare, removed))

        guilty = smallest_guilty_set(removals, fails_with)
        if guilty is None:
            return _comes_and_goes(symptom)
        if not guilty:
            return self._pi_or_solpi(symptom, apply(bare, removals))
        names = " together with ".join(map(_setting_name, guilty))
        remedies = [
            Remedy(
                text=f"To do without it: {printable(in_words(removal))}.",
                changes=(removal,),
                loses=f"{_setting_name(removal)} no longer applies",
            )
            for removal in guilty
        ]
        return SearchResult(symptom.id, f"The cause is {names}, and no extension.", remedies)

    def _pi_or_solpi(self, symptom: Finding, bare: Setup) -> SearchResult:
        facts = self.facts
        ours = [copy.extension.path for copy in facts.loading_copies]
        pi = f"Pi {facts.toolchain.pi_version}" if facts.toolchain.pi_version else "this Pi"
        if not ours or self._shows(symptom, self._without(ours, bare)):
            cause = f"The cause is {pi} itself: it does so with no extension and no setting."
            commands = upgrade_pi(facts.toolchain, facts.toolchain.pi_version or "latest")
            return SearchResult(symptom.id, cause, [run_this("Install Pi afresh.", *commands)])
        return SearchResult(
            symptom.id,
            f"The cause is SoL-Pi on {pi}: it does so with no other extension and no setting.",
            [update_solpi(facts)],
            [culprit_of(facts, ours[0])],
        )

    def _shows(self, symptom: Finding, setup: Setup) -> bool:
        found = self.judge(replace(setup, changes=self.setup.changes))
        return any((seen.code, seen.subject) == (symptom.code, symptom.subject) for seen in found)

    def _without(self, paths: Sequence[str], setup: Setup | None = None) -> Setup:
        inventory, locations = self.facts.inventory, self.facts.locations
        extensions = (extension for extension in inventory.loading if extension.path in paths)
        changes = (turning_off(extension, inventory, locations) for extension in extensions)
        return apply(setup or self.setup, dict.fromkeys(changes))

    def _setting_removals(self) -> Iterator[Change]:
        host = read_host(self.setup.target, self.facts.toolchain.pi, self.setup.drafts)
        for scope in host.scopes(self.facts.trust.headless):
            file = host.files[scope]
            for key in file.values:
                if key not in _LOADING_SETTINGS and key == scrub(key):
                    yield RemoveKey(file=file.path, keys=(key,))
        for word in self.facts.flags.forwarded():
            if word.startswith("--") and word not in _LOADING_FLAGS:
                yield SetFlags(drop=((word,),))


def _setting_name(removal: Change) -> str:
    if isinstance(removal, SetFlags):
        return f"the flag {removal.drop[0][0]}"
    assert isinstance(removal, RemoveKey)
    return printable(f'the setting "{removal.keys[0]}"')


def _comes_and_goes(symptom: Finding) -> SearchResult:
    again = Remedy(text="Run this again, when the machine is less busy.")
    return SearchResult(
        symptom.id, "It does not happen at every start, so no cause was found.", [again]
    )
