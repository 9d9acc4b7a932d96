"""Which tools a selftest may call, and what its trials mean."""

from collections.abc import Iterator, Sequence

from solpi_doctor.catalogue.finding import Finding, Remedy
from solpi_doctor.catalogue.reasons import archive, compaction, fusion, gates
from solpi_doctor.checks.context import lacks_storage
from solpi_doctor.checks.remedies import set_false
from solpi_doctor.checks.startup import solpi_failed_to_start
from solpi_doctor.checks.tool_surface import WATCHED_TOOLS, surface_of
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.trial import Playbill, Trial, TrialFault
from solpi_doctor.solpi.config.file import FUSION, MECHANISMS

_REASONS = {
    "lost": fusion.THEN_RUN_ARGUMENT_LOST,
    "false-success": fusion.THEN_RUN_FALSE_SUCCESS,
    "unrecallable": archive.RECALL_UNAVAILABLE,
    "altered": archive.HASH_MISMATCH,
    "not-resumed": compaction.OCC_NOT_RESUMED,
    None: gates.SELFTEST_FAILED,
}
_MAY_BE_ALLOWED = ("edit", "write", "bash")


def playbill_of(facts: InstallFacts, *, allow_foreign: bool) -> Playbill:
    surface = surface_of(facts)
    barred = {}
    for name in ("read", *WATCHED_TOOLS):
        owner = surface.tools[name].owner if name in surface.tools else None
        if not surface.reaches_model(name):
            barred[name] = f"{name} does not reach the model"
        elif (
            owner and not facts.is_solpi(owner) and not (allow_foreign and name in _MAY_BE_ALLOWED)
        ):
            barred[name] = f"{name} belongs to another extension"
    is_running = facts.solpi and not solpi_failed_to_start(facts)
    return Playbill([key for key in MECHANISMS if is_running and facts.is_on(key)], barred)


def trials_passed(facts: InstallFacts, mechanism: str) -> bool | None:
    results = {trial.result for trial in facts.trials if trial.mechanism == mechanism}
    if "failed" in results:
        return False
    return True if results == {"passed"} else None


def with_trials(
    findings: Sequence[Finding], facts: InstallFacts, trials: Sequence[Trial]
) -> list[Finding]:
    """What was seen replaces what `doctor` only infers."""
    of_fusion = [trial for trial in trials if trial.mechanism == FUSION]
    was_seen = any(trial.fault == "false-success" for trial in of_fusion) or (
        {trial.result for trial in of_fusion} == {"passed"}
    )
    guess = fusion.THEN_RUN_FALSE_SUCCESS.code
    kept = [found for found in findings if not (was_seen and found.code == guess)]
    return [*kept, *_failures(facts, trials)]


def check_completeness(
    facts: InstallFacts, trials: Sequence[Trial], degraded: Sequence[Trial]
) -> list[Finding]:
    if not trials:
        message = "No mechanism is on, so nothing was tried."
        fix = "Turn one on in sol-pi.json, or add --all-mechanisms."
        return [gates.GATE_INCOMPLETE.finding("selftest", message, fix)]
    skipped = _untried(trials) or _untried(degraded)
    if not skipped:
        return []
    causes = "; ".join(dict.fromkeys(trial.detail for trial in skipped))
    run = "" if _untried(trials) else " in the second run, with --no-session"
    clear_others, allow_foreign = gates.GATE_INCOMPLETE.steps
    owners = (tool.owner for tool in facts.probe.tools or () if tool.name in _MAY_BE_ALLOWED)
    is_allowable = any(owner and not facts.is_solpi(owner) for owner in owners)
    return [
        gates.GATE_INCOMPLETE.finding(
            ", ".join(dict.fromkeys(trial.mechanism for trial in skipped)),
            f"Not everything was tried{run}: {causes}.",
            allow_foreign if is_allowable else clear_others,
        )
    ]


def _untried(trials: Sequence[Trial]) -> list[Trial]:
    """What a failure of the same mechanism cut short needs no second word."""
    failed = {trial.mechanism for trial in trials if trial.result == "failed"}
    return [one for one in trials if one.result == "not-run" and one.mechanism not in failed]


def _failures(facts: InstallFacts, trials: Sequence[Trial]) -> Iterator[Finding]:
    groups: dict[tuple[str, TrialFault | None], list[Trial]] = {}
    for trial in trials:
        if trial.result == "failed":
            groups.setdefault((trial.mechanism, trial.fault), []).append(trial)
    for (key, fault), group in groups.items():
        details = "; ".join(dict.fromkeys(trial.detail for trial in group))
        reason = _REASONS[fault]
        fix = reason.steps[0] if fault == "false-success" else " ".join(gates.SELFTEST_FAILED.steps)
        if fault is None and lacks_storage(facts):
            fix = "Start Pi without --no-session."
        yield reason.finding(
            key,
            f"On the stage, {details}.",
            [Remedy(text=fix), set_false(facts, key, "Until then")],
            severity="error",
            evidence=(trial.name for trial in group),
        )
