"""What the trials mean: a mechanism that was seen to fail, and one that could not be tried."""

from collections.abc import Iterator, Sequence

from solpi_doctor.catalogue.finding import Finding, Reason, Remedy
from solpi_doctor.catalogue.reasons import archive, compaction, fusion, gates
from solpi_doctor.checks.common.naming import name_of, source_of
from solpi_doctor.checks.common.needs import SOLPI_START, TRIALS
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import find_culprit, set_false, turn_off, update_solpi
from solpi_doctor.checks.extensions.sources import solpi_is_damaged
from solpi_doctor.checks.registry import check
from solpi_doctor.checks.solpi.context import WITH_A_SESSION, lacks_storage
from solpi_doctor.checks.solpi.mechanisms import reachable
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Handler
from solpi_doctor.install.trial import (
    MAY_BE_ALLOWED,
    RUN_ENDED,
    UNPLAYED,
    Trial,
    TrialFault,
    unplayed,
)
from solpi_doctor.solpi.config.file import FUSION, OCC, PACK, REDUCER

_REASONS: dict[TrialFault, Reason] = {
    "lost": fusion.THEN_RUN_ARGUMENT_LOST,
    "false-success": fusion.THEN_RUN_FALSE_SUCCESS,
    "unrecallable": archive.RECALL_UNAVAILABLE,
    "altered": archive.HASH_MISMATCH,
    "not-resumed": compaction.OCC_NOT_RESUMED,
}
_CONTEXT_HOOKS = ("context", "context_with_system", "session_before_compact")
_NAMES = {FUSION: "Action Fusion", PACK: "ObservationPack", REDUCER: "The reducer", OCC: "OCC"}


@check("trials", needs=(SOLPI_START,), observes=(TRIALS,))
def check_trials(facts: InstallFacts) -> Iterator[Finding]:
    is_reachable = reachable(facts)
    # What keeps a mechanism from the model has a finding of its own.
    telling = [
        trial
        for trial in facts.trials
        if is_reachable[trial.mechanism] is not False or trial.fault == "false-success"
    ]
    is_damaged = solpi_is_damaged(facts)
    yield from _failures(facts, [trial for trial in telling if trial.culprit or not is_damaged])
    skipped = [
        trial for trial in _untried(telling) if trial.name != UNPLAYED or trial.detail == RUN_ENDED
    ]
    yield from _not_tried(facts, skipped)


def trials_asked_for(facts: InstallFacts) -> tuple[Trial, ...]:
    return facts.trials or tuple(unplayed(key, "Pi made no request") for key in facts.mechanisms_on)


@check("selftest")
def check_completeness(facts: InstallFacts) -> list[Finding]:
    """A gate does not pass on what was not tried."""
    trials = trials_asked_for(facts)
    if not trials:
        message = "No mechanism is on, so nothing was tried."
        fix = "Turn one on in sol-pi.json, or add --all-mechanisms."
        return [gates.GATE_INCOMPLETE.finding("selftest", message, fix)]
    skipped = _untried(trials) or _untried(facts.trials_without_session)
    if not skipped:
        return []
    run = "" if _untried(trials) else " in the second run, with --no-session"
    clear_others, allow_foreign = gates.GATE_INCOMPLETE.steps
    owners = (tool.owner for tool in facts.probe.tools or () if tool.name in MAY_BE_ALLOWED)
    is_allowable = any(owner and not facts.is_solpi(owner) for owner in owners)
    return [
        gates.GATE_INCOMPLETE.finding(
            ", ".join(dict.fromkeys(trial.mechanism for trial in skipped)),
            f"Not everything was tried{run}: {_details(skipped)}.",
            allow_foreign if is_allowable else clear_others,
        )
    ]


@check("selftest", observes=(TRIALS,), last_resort=True)
def check_untold_failures(facts: InstallFacts) -> Iterator[Finding]:
    """A gate fails on a failed trial, also where `doctor` only warns of its cause."""
    return _failures(facts, facts.trials)


def _untried(trials: Sequence[Trial]) -> list[Trial]:
    """What a failure of the same mechanism cut short needs no second word."""
    failed = {trial.mechanism for trial in trials if trial.result == "failed"}
    return [
        trial for trial in trials if trial.result == "not-run" and trial.mechanism not in failed
    ]


def _details(trials: Sequence[Trial]) -> str:
    return "; ".join(dict.fromkeys(trial.detail for trial in trials))


def _not_tried(facts: InstallFacts, trials: Sequence[Trial]) -> Iterator[Finding]:
    first_of_each = {trial.mechanism: trial for trial in reversed(trials)}
    by_cause: dict[tuple[str, str | None], list[str]] = {}
    for key, trial in reversed(first_of_each.items()):
        path = trial.culprit.path if trial.culprit else None
        by_cause.setdefault((trial.detail, path), []).append(key)
    for (detail, path), keys in by_cause.items():
        names = ", ".join(_NAMES[key] for key in keys)
        who = f" ({name_of(facts, path)})" if path else ""
        yield gates.TRIAL_NOT_RUN.finding(
            ", ".join(keys),
            f"Not tried: {names}, as {detail}{who}.",
            culprits=[culprit_of(facts, path)] if path else [],
        )


def _failures(facts: InstallFacts, trials: Sequence[Trial]) -> Iterator[Finding]:
    groups: dict[tuple[str, TrialFault | None, Handler | None], list[Trial]] = {}
    for trial in trials:
        if trial.result == "failed":
            groups.setdefault((trial.mechanism, trial.fault, trial.culprit), []).append(trial)
    for (key, fault, culprit), group in groups.items():
        message = f"{_NAMES[key]} does not work: on the stage, {_details(group)}."
        if culprit:
            message += f" {name_of(facts, culprit.path)} did that, in its {culprit.event} handler."
        yield _reason(fault, culprit).finding(
            key,
            message,
            [_cure(facts, fault, culprit), set_false(facts, key)],
            severity="error",
            location=source_of(facts, culprit.path) if culprit else None,
            evidence=(trial.name for trial in group),
            culprits=[culprit_of(facts, culprit.path)] if culprit else [],
        )


def _reason(fault: TrialFault | None, culprit: Handler | None) -> Reason:
    if culprit and culprit.event in _CONTEXT_HOOKS:
        return compaction.CONTEXT_MANAGER_CONFLICT
    return _REASONS[fault] if fault else gates.SELFTEST_FAILED


def _cure(facts: InstallFacts, fault: TrialFault | None, culprit: Handler | None) -> Remedy:
    if culprit:
        return turn_off(facts, culprit.path)
    if fault == "false-success":
        return update_solpi(facts)
    if lacks_storage(facts):
        return WITH_A_SESSION
    return find_culprit("To find out who breaks it, and what cures it, run:")
