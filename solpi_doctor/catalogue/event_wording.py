"""What a finding says about a group of like events. `{calls}` stands for their count."""

from collections.abc import Callable
from typing import NamedTuple

from solpi_doctor.pi.actions import Action, RunDoctor, RunPi
from solpi_doctor.solpi.activity.outcome import EventType, Outcome


class EventKind(NamedTuple):
    """What the events of one finding share. It has a `detail` only where that changes the words."""

    type: EventType
    outcome: Outcome
    detail: str = ""


class Wording(NamedTuple):
    """With no `fix`, the reason's first step serves."""

    message: str
    fix: str | None = None
    # What to run, given the path of the log.
    action: Callable[[str], Action] | None = None
    is_inferred: bool = False


_LOST = "{calls} asked for a then_run and changed a file, with no sign that the command ran. "
_UNCONFIRMED = (
    "The then_run of {calls} is marked succeeded, as some SoL-Pi versions mark a failure on this "
    "Pi. Its output was reduced, and "
)
_WHO_OWNS = "See whether Action Fusion is on and who owns the tool:"
_RUN_THEM = "Run the lost commands yourself. "
_STOPPED = "OCC stopped the run after {steps} to compact it, and "
_NOT_COMPACTED = "No compaction followed {steps}: "
_UNRECALLED = "The model could not recall {objects} that it knew only as a placeholder: "
_OFFER_RECALL = (
    "Add `obs_recall` to `--tools`, or take it off `--exclude-tools`. If you cannot, set "
    '`"observationPack": false` in sol-pi.json.'
)
_RESUME = "Resume the session and tell the model to go on:"
_VERIFY = "See what became of the archive:"


def _doctor(log: str) -> Action:
    return RunDoctor("doctor")


def _resume(log: str) -> Action:
    return RunPi(("--session", log))


def _verify(log: str) -> Action:
    return RunDoctor("recall-verify", ("--all", "--session", log))


# In the order in which they are reported.
WORDINGS: dict[EventKind, Wording] = {
    EventKind("then_run", Outcome.LOST): Wording(
        _LOST + "It was dropped at the tool: Action Fusion was off or not loaded, or another "
        "extension owned the tool. This Pi's log does not say which.",
        _RUN_THEM + _WHO_OWNS,
        _doctor,
    ),
    EventKind("then_run", Outcome.LOST, "not_offered"): Wording(
        _LOST + "It was dropped at the tool, whose schema in the log has no then_run: Action "
        "Fusion was off or not loaded, or another extension owned the tool.",
        _RUN_THEM + _WHO_OWNS,
        _doctor,
    ),
    EventKind("then_run", Outcome.LOST, "offered"): Wording(
        _LOST + "The schema in the log has then_run, so it was dropped between the call and its "
        "result: by an extension that wraps the tool, or that rewrites its arguments or result.",
        _RUN_THEM + "See which extensions handle tool calls:",
        lambda log: RunDoctor("graph"),
    ),
    EventKind("then_run", Outcome.FALSE_SUCCESS): Wording(
        "{calls} had a then_run that failed{exit_codes}, and the model was told that it succeeded."
    ),
    EventKind("then_run", Outcome.FAILED): Wording(
        "{calls} changed a file, and then the command failed{exit_codes}."
    ),
    EventKind("then_run", Outcome.FAILED, "aborted"): Wording(
        "{calls} changed a file, and then the command was aborted.", "Run the command again."
    ),
    EventKind("then_run", Outcome.TIMED_OUT): Wording(
        "{calls} changed a file, and then the command timed out."
    ),
    EventKind("then_run", Outcome.MUTATION_FAILED): Wording(
        "{calls} failed to change the file, so the command was not run."
    ),
    EventKind("then_run", Outcome.WORKSPACE_CHANGED): Wording(
        "{calls} changed a file that something else then wrote to, so the command was not run."
    ),
    EventKind("then_run", Outcome.SKIPPED): Wording(
        "{calls} changed a file that SoL-Pi could not read back, so the command was not run."
    ),
    EventKind("then_run", Outcome.INVALID): Wording(
        "{calls} with a then_run did not fit the tool's schema, so nothing was changed or run."
    ),
    EventKind("then_run", Outcome.INVALID, "not_offered"): Wording(
        "{calls} with a then_run did not fit the tool's schema, which has no then_run.",
        _WHO_OWNS,
        _doctor,
    ),
    EventKind("then_run", Outcome.UNCONFIRMED, "nested"): Wording(
        "{calls} with a then_run came from a codemode script, for which Pi logs no result. The "
        "command may have failed, or never have run."
    ),
    EventKind("then_run", Outcome.UNCONFIRMED, "no_archive"): Wording(
        _UNCONFIRMED + "the archive that holds the exit code is absent or altered."
    ),
    EventKind("then_run", Outcome.UNCONFIRMED, "truncated"): Wording(
        _UNCONFIRMED + "the exit code of so long an output is kept nowhere."
    ),
    EventKind("then_run", Outcome.UNCONFIRMED, "quotes_failure"): Wording(
        _UNCONFIRMED + "the receipt quotes a failure. The exit code cannot be recovered.",
        is_inferred=True,
    ),
    EventKind("then_run", Outcome.UNCONFIRMED): Wording(
        "The log cannot confirm the then_run of {calls}."
    ),
    EventKind("then_run", Outcome.NO_RESULT): Wording(
        "{calls} with a then_run got no result, though the session went on: Pi was probably killed."
    ),
    EventKind("then_run", Outcome.UNFINISHED): Wording(
        "The log ends before the result of {calls} with a then_run: Pi is at work, or was killed."
    ),
    EventKind("then_run", Outcome.NOT_REQUESTED): Wording("{calls} came without a then_run."),
    EventKind("then_run", Outcome.NOT_REQUESTED, "not_offered"): Wording(
        "{calls} came without a then_run, which the model was not offered.",
        _WHO_OWNS,
        _doctor,
    ),
    EventKind("call", Outcome.CHANGED_FILES): Wording(
        "{calls} changed files through another extension's tool, which is never fused.",
        is_inferred=True,
    ),
    EventKind("pack", Outcome.OUT_OF_REACH): Wording(
        "Placeholders were sent for {objects} while the model was not offered obs_recall.",
        _OFFER_RECALL,
        is_inferred=True,
    ),
    EventKind("recall", Outcome.UNAVAILABLE, "no_tool"): Wording(
        _UNRECALLED + "Pi had no active obs_recall.", _OFFER_RECALL
    ),
    EventKind("recall", Outcome.UNAVAILABLE, "no_object"): Wording(
        _UNRECALLED + "the file was missing.", _VERIFY, _verify
    ),
    EventKind("recall", Outcome.UNAVAILABLE): Wording(
        _UNRECALLED + "obs_recall gave an error.", _VERIFY, _verify
    ),
    EventKind("reducer", Outcome.NO_ROUTE, "no-credentials"): Wording(
        "The reducer's provider had no credentials, so {outputs} went unreduced."
    ),
    EventKind("reducer", Outcome.NO_ROUTE): Wording(
        "Pi did not know the reducer's model, so {outputs} went unreduced."
    ),
    EventKind("reducer", Outcome.CALL_FAILED): Wording(
        "The call to the reducer's model failed for {outputs} ({details}).",
        "Check the provider's login, quota and status.",
    ),
    EventKind("reducer", Outcome.REJECTED): Wording(
        "SoL-Pi rejected the reducer's answer for {outputs} ({details}), and kept the full text."
    ),
    EventKind("reducer", Outcome.NO_SAVING): Wording("The receipt was no smaller for {outputs}."),
    EventKind("reducer", Outcome.TOO_LONG): Wording("{outputs} had over 600,000 characters."),
    EventKind("reducer", Outcome.LIKELY_SECRET): Wording(
        "It kept back {outputs} that looked secret."
    ),
    EventKind("reducer", Outcome.OTHER): Wording("It stood back from {outputs} ({details})."),
    EventKind("reducer", Outcome.UNFINISHED): Wording("Its journal has no outcome for {outputs}."),
    EventKind("reducer", Outcome.TOO_SHORT): Wording(
        "{outputs} of a listed command had under 4,096 bytes."
    ),
    EventKind("reducer", Outcome.NOT_LISTED): Wording(
        "{outputs} came from a command that is not on its list."
    ),
    EventKind("reducer", Outcome.PASSED_OVER): Wording(
        "{outputs} passed its gates, and its journal says nothing.", is_inferred=True
    ),
    EventKind("plan", Outcome.SKIPPED, "too_small"): Wording(
        _NOT_COMPACTED + "the context was too small to gain from one.", is_inferred=True
    ),
    EventKind("plan", Outcome.SKIPPED, "deferred"): Wording(
        _NOT_COMPACTED + "too few requests seemed to remain, or there was too little to summarise.",
        is_inferred=True,
    ),
    EventKind("plan", Outcome.SKIPPED, "pi_refused"): Wording(
        _NOT_COMPACTED + "OCC asked for one, Pi made none, and the run went on."
    ),
    EventKind("plan", Outcome.SKIPPED, "pi_compacted"): Wording(
        _STOPPED + "Pi compacted on its own account. The run went on."
    ),
    EventKind("plan", Outcome.SKIPPED): Wording(_NOT_COMPACTED + "OCC passed."),
    EventKind("plan", Outcome.COMPACTION_FAILED): Wording(
        _STOPPED + "the compaction failed. The run went on with its whole context."
    ),
    EventKind("plan", Outcome.NOT_RESUMED, "no_compaction"): Wording(
        _STOPPED + "no compaction followed: the summary request failed, or Pi found nothing to "
        "compact (unless it is compacting right now).",
        _RESUME,
        _resume,
    ),
    EventKind("plan", Outcome.NOT_RESUMED, "no_reminder"): Wording(
        _STOPPED + "did not restart it after the compaction. Most likely Pi's automatic "
        "compaction got there first.",
        "To prevent it, set `compaction.reserveTokens` to 4096 in Pi's settings.json. " + _RESUME,
        _resume,
    ),
    EventKind("plan", Outcome.NOT_RESUMED, "no_request"): Wording(
        _STOPPED + "asked for it to go on, but no request followed.", _RESUME, _resume
    ),
    EventKind("plan", Outcome.NOT_RESUMED): Wording(
        _STOPPED + "it did not go on.", _RESUME, _resume
    ),
}
RESOLUTIONS = {
    "then_run": "The same command later succeeded.",
    "recall": "A later recall succeeded.",
    "plan": "You have since continued the session yourself.",
}
