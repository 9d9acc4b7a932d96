"""What a finding says about a group of like events. `{calls}` stands for their count."""

from typing import NamedTuple


class Wording(NamedTuple):
    """With no `fix`, the reason's first step serves."""

    message: str
    fix: str | None = None
    command: str | None = None
    is_inferred: bool = False


_LOST = "{calls} asked for a then_run and changed a file, with no sign that the command ran. "
_UNCONFIRMED = (
    "The then_run of {calls} is marked succeeded, as some SoL-Pi versions mark a failure on this "
    "Pi. Its output was reduced, and "
)
_WHO_OWNS = "See whether Action Fusion is on and who owns the tool:"
_DOCTOR = "solpi-doctor doctor"
_RUN_THEM = "Run the lost commands yourself. "
_STOPPED = "OCC stopped the run after {steps} to compact it, and "
_NOT_COMPACTED = "No compaction followed {steps}: "
_UNRECALLED = "The model could not recall {objects} that it knew only as a placeholder: "
_OFFER_RECALL = (
    "Add `obs_recall` to `--tools`, or take it off `--exclude-tools`. If you cannot, set "
    '`"observationPack": false` in sol-pi.json.'
)
_RESUME = "Resume the session and tell the model to go on:"
_PI_SESSION = "pi --session {log}"
_VERIFY = "See what became of the archive:"
_RECALL_VERIFY = "solpi-doctor recall-verify --all --session {log}"

# By type and outcome, and by detail where it changes the cause.
WORDINGS: dict[tuple[str, ...], Wording] = {
    ("then_run", "lost"): Wording(
        _LOST + "It was dropped at the tool: Action Fusion was off or not loaded, or another "
        "extension owned the tool. This Pi's log does not say which.",
        _RUN_THEM + _WHO_OWNS,
        _DOCTOR,
    ),
    ("then_run", "lost", "not_offered"): Wording(
        _LOST + "It was dropped at the tool, whose schema in the log has no then_run: Action "
        "Fusion was off or not loaded, or another extension owned the tool.",
        _RUN_THEM + _WHO_OWNS,
        _DOCTOR,
    ),
    ("then_run", "lost", "offered"): Wording(
        _LOST + "The schema in the log has then_run, so it was dropped between the call and its "
        "result: by an extension that wraps the tool, or that rewrites its arguments or result.",
        _RUN_THEM + "See which extensions handle tool calls:",
        "solpi-doctor graph",
    ),
    ("then_run", "false_success"): Wording(
        "{calls} had a then_run that failed{exit_codes}, and the model was told that it succeeded."
    ),
    ("then_run", "failed"): Wording(
        "{calls} changed a file, and then the command failed{exit_codes}."
    ),
    ("then_run", "failed", "aborted"): Wording(
        "{calls} changed a file, and then the command was aborted.", "Run the command again."
    ),
    ("then_run", "timed_out"): Wording("{calls} changed a file, and then the command timed out."),
    ("then_run", "mutation_failed"): Wording(
        "{calls} failed to change the file, so the command was not run."
    ),
    ("then_run", "workspace_changed"): Wording(
        "{calls} changed a file that something else then wrote to, so the command was not run."
    ),
    ("then_run", "skipped"): Wording(
        "{calls} changed a file that SoL-Pi could not read back, so the command was not run."
    ),
    ("then_run", "invalid"): Wording(
        "{calls} with a then_run did not fit the tool's schema, so nothing was changed or run."
    ),
    ("then_run", "invalid", "not_offered"): Wording(
        "{calls} with a then_run did not fit the tool's schema, which has no then_run.",
        _WHO_OWNS,
        _DOCTOR,
    ),
    ("then_run", "unconfirmed", "nested"): Wording(
        "{calls} with a then_run came from a codemode script, for which Pi logs no result. The "
        "command may have failed, or never have run."
    ),
    ("then_run", "unconfirmed", "no_archive"): Wording(
        _UNCONFIRMED + "the archive that holds the exit code is absent or altered."
    ),
    ("then_run", "unconfirmed", "truncated"): Wording(
        _UNCONFIRMED + "the exit code of so long an output is kept nowhere."
    ),
    ("then_run", "unconfirmed", "quotes_failure"): Wording(
        _UNCONFIRMED + "the receipt quotes a failure. The exit code cannot be recovered.",
        is_inferred=True,
    ),
    ("then_run", "no_result"): Wording(
        "{calls} with a then_run got no result, though the session went on: Pi was probably killed."
    ),
    ("then_run", "unfinished"): Wording(
        "The log ends before the result of {calls} with a then_run: Pi is at work, or was killed."
    ),
    ("then_run", "not_requested"): Wording("{calls} came without a then_run."),
    ("then_run", "not_requested", "not_offered"): Wording(
        "{calls} came without a then_run, which the model was not offered.",
        _WHO_OWNS,
        _DOCTOR,
    ),
    ("call", "changed_files"): Wording(
        "{calls} changed files through another extension's tool, which is never fused.",
        is_inferred=True,
    ),
    ("pack", "out_of_reach"): Wording(
        "Placeholders were sent for {objects} while the model was not offered obs_recall.",
        _OFFER_RECALL,
        is_inferred=True,
    ),
    ("recall", "unavailable", "no_tool"): Wording(
        _UNRECALLED + "Pi had no active obs_recall.", _OFFER_RECALL
    ),
    ("recall", "unavailable", "no_object"): Wording(
        _UNRECALLED + "the file was missing.", _VERIFY, _RECALL_VERIFY
    ),
    ("recall", "unavailable"): Wording(
        _UNRECALLED + "obs_recall gave an error.", _VERIFY, _RECALL_VERIFY
    ),
    ("reducer", "no_route", "no-credentials"): Wording(
        "The reducer's provider had no credentials, so {outputs} went unreduced."
    ),
    ("reducer", "no_route"): Wording(
        "Pi did not know the reducer's model, so {outputs} went unreduced."
    ),
    ("reducer", "call_failed"): Wording(
        "The call to the reducer's model failed for {outputs} ({details}).",
        "Check the provider's login, quota and status.",
    ),
    ("reducer", "rejected"): Wording(
        "SoL-Pi rejected the reducer's answer for {outputs} ({details}), and kept the full text."
    ),
    ("reducer", "no_saving"): Wording("The receipt was no smaller for {outputs}."),
    ("reducer", "too_long"): Wording("{outputs} had over 600,000 characters."),
    ("reducer", "likely_secret"): Wording("It kept back {outputs} that looked secret."),
    ("reducer", "other"): Wording("It stood back from {outputs} ({details})."),
    ("reducer", "unfinished"): Wording("Its journal has no outcome for {outputs}."),
    ("reducer", "too_short"): Wording("{outputs} of a listed command had under 4,096 bytes."),
    ("reducer", "not_listed"): Wording("{outputs} came from a command that is not on its list."),
    ("reducer", "passed_over"): Wording(
        "{outputs} passed its gates, and its journal says nothing.", is_inferred=True
    ),
    ("plan", "skipped", "too_small"): Wording(
        _NOT_COMPACTED + "the context was too small to gain from one.", is_inferred=True
    ),
    ("plan", "skipped", "deferred"): Wording(
        _NOT_COMPACTED + "too few requests seemed to remain, or there was too little to summarise.",
        is_inferred=True,
    ),
    ("plan", "skipped", "pi_refused"): Wording(
        _NOT_COMPACTED + "OCC asked for one, Pi made none, and the run went on."
    ),
    ("plan", "skipped", "pi_compacted"): Wording(
        _STOPPED + "Pi compacted on its own account. The run went on."
    ),
    ("plan", "not_resumed", "no_compaction"): Wording(
        _STOPPED + "no compaction followed: the summary request failed, or Pi found nothing to "
        "compact (unless it is compacting right now).",
        _RESUME,
        _PI_SESSION,
    ),
    ("plan", "not_resumed", "no_reminder"): Wording(
        _STOPPED + "did not restart it after the compaction. Most likely Pi's automatic "
        "compaction got there first.",
        "To prevent it, set `compaction.reserveTokens` to 4096 in Pi's settings.json. " + _RESUME,
        _PI_SESSION,
    ),
    ("plan", "not_resumed", "no_request"): Wording(
        _STOPPED + "asked for it to go on, but no request followed.", _RESUME, _PI_SESSION
    ),
}
RESOLUTIONS = {
    "then_run": "The same command later succeeded.",
    "recall": "A later recall succeeded.",
    "plan": "You have since continued the session yourself.",
}
