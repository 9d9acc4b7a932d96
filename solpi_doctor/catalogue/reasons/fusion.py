"""Reasons about what became of a then_run."""

from solpi_doctor.catalogue.finding import Reason

_TRACE = "solpi-doctor trace --type then_run"
_READ_RESULT = (
    "Read the call and its result with `solpi-doctor trace ID --content`, where ID is one of "
    "the finding's tool call ids."
)
_RESOLVED = (
    " It is only info once the same command later really succeeded on that branch, fused or "
    "through `bash`."
)

THEN_RUN_ARGUMENT_LOST = Reason(
    code="THEN_RUN_ARGUMENT_LOST",
    severity="error",
    title="A then_run vanished",
    meaning="The model asked for a command after an `edit` or `write` and nothing ran it, or "
    "SoL-Pi's schema has `then_run` and the request to the model does not. Pi's own tools, and "
    "most replacements for them, accept the extra argument and drop it.",
    impact="The file is changed, the command never runs and the call reports success. The model "
    "may go on as if its tests had passed.",
    detection="In a log: the call has `then_run` and its result has no marker. Where Pi logs the "
    "tool list, that tells whether the argument was offered. Live: the tool's schema is compared "
    "with what the model is sent.",
    steps=(
        "Run `solpi-doctor doctor` to see whether Action Fusion is on and who owns `edit` and "
        "`write`.",
        "Run the lost commands yourself before you rely on the changes.",
    ),
    confirm="solpi-doctor status",
)
THEN_RUN_FALSE_SUCCESS = Reason(
    code="THEN_RUN_FALSE_SUCCESS",
    severity="error",
    title="A failed then_run is recorded as succeeded",
    meaning="Since 0.99, Pi's bash returns an error result where it used to throw. SoL-Pi's first "
    "release looks only for the throw, so it marks a failing command `[then_run:succeeded]`.",
    impact="The model is told that failing tests passed. With the reducer on, the receipt says "
    "`status=success` too, and the exit code is gone from what the model sees.",
    detection="In a log: a result marked succeeded, or its archived output, ends in Pi's own exit "
    "line. `doctor` infers it from Pi's version and SoL-Pi's source. `selftest` observes it.",
    steps=(
        "Update SoL-Pi to a version that has `isErrorResult` in `action-fusion/then-run.ts`, or "
        "use a Pi older than 0.99.",
        'Until then, set `"actionFusion": false` in sol-pi.json.',
        "Run the affected commands again yourself: they failed.",
    ),
    confirm="solpi-doctor selftest",
)
THEN_RUN_NOT_REQUESTED = Reason(
    code="THEN_RUN_NOT_REQUESTED",
    severity="info",
    title="The model did not ask for a then_run",
    meaning="`then_run` is optional, and these `edit` or `write` calls came without it.",
    impact="Nothing is lost. Action Fusion saves a request only when the model uses it.",
    detection="The call's arguments have no `then_run`, or it is null.",
    steps=(
        "Nothing needs fixing. To see it used more, tell the model in AGENTS.md to pass its "
        "check as `then_run`.",
        "If it is never used, run `solpi-doctor doctor` to see whether the model is offered it.",
    ),
    confirm=_TRACE,
)
THEN_RUN_OTHER_TOOL = Reason(
    code="THEN_RUN_OTHER_TOOL",
    severity="info",
    title="File changes went through another tool",
    meaning="The model changed files with a tool that is neither `edit` nor `write`. Action Fusion "
    "adds `then_run` to those two only.",
    impact="Those changes could not be fused with a command. Nothing is lost.",
    detection="Inferred from the name and the argument names of other extensions' tools.",
    steps=(
        "To have Action Fusion used, switch that tool off: `pi --exclude-tools NAME`.",
        "If you prefer that tool, nothing needs fixing.",
    ),
    confirm="solpi-doctor trace --type call",
)
THEN_RUN_OUTCOME_UNKNOWN = Reason(
    code="THEN_RUN_OUTCOME_UNKNOWN",
    severity="warning",
    title="The log does not show how a then_run ended",
    meaning="The call has no result in the log: Pi was killed, or a codemode script made it. "
    "Or it is marked succeeded, as a failure can be too, and the reducer took the exit line.",
    impact="The command may have failed, or never have run.",
    detection="Each call is paired with its result. For a reduced result on Pi 0.99 or later, "
    "the end of the archived output is read. It is a warning when the session went on "
    "with no result, or the receipt quotes a failure; otherwise info.",
    steps=("Run the command again yourself before you rely on the change.", _READ_RESULT),
    confirm=_TRACE,
)
MUTATION_FAILED = Reason(
    code="MUTATION_FAILED",
    severity="warning",
    title="The edit or write failed, so its command was not run",
    meaning="The file change itself was refused: most often the text to replace was not found, "
    "or another extension blocked the call.",
    impact="Nothing was validated. The model was told so.",
    detection="A call with `then_run` has an error result that carries SoL-Pi's notice of a "
    "failed mutation, or no marker at all." + _RESOLVED,
    steps=("Have the model read the file again and repeat the change.", _READ_RESULT),
    confirm=_TRACE,
)
VALIDATION_FAILED = Reason(
    code="VALIDATION_FAILED",
    severity="warning",
    title="The file was changed and its command failed",
    meaning="The `then_run` command ran and exited with a code other than 0, or was aborted. "
    "Action Fusion itself worked.",
    impact="The change stays in the file: SoL-Pi never rolls it back.",
    detection="The first marker of the call's result is `[then_run:failed]`." + _RESOLVED,
    steps=("Fix what the command reported, or revert the change, and run it again.", _READ_RESULT),
    confirm=_TRACE,
)
VALIDATION_TIMEOUT = Reason(
    code="VALIDATION_TIMEOUT",
    severity="warning",
    title="The file was changed and its command timed out",
    meaning="The `then_run` command was stopped at the `timeout` that the model gave it. SoL-Pi "
    "sets none of its own.",
    impact="The change stays in the file, and was not validated.",
    detection="The result is marked failed and ends in Pi's timeout line." + _RESOLVED,
    steps=(
        "Run the command again with a longer `timeout`, or none.",
        "Check that it does not wait for input or watch for changes.",
    ),
    confirm=_TRACE,
)
WORKSPACE_CHANGED_DURING_VALIDATION = Reason(
    code="WORKSPACE_CHANGED_DURING_VALIDATION",
    severity="warning",
    title="The file changed again before its command could run",
    meaning="Something else wrote to the file just after the edit or write, so SoL-Pi did not run "
    "the command. Upstream looks only before the command, never during or after it.",
    impact="The change was made, may have been overwritten, and was not validated.",
    detection="The result is SoL-Pi's notice that the target's content changed." + _RESOLVED,
    steps=(
        "Stop whatever else writes to the file (format on save, a watcher, a second agent), "
        "then run the command again.",
    ),
    confirm=_TRACE,
)
THEN_RUN_SKIPPED = Reason(
    code="THEN_RUN_SKIPPED",
    severity="warning",
    title="The file was changed and its command was skipped",
    meaning="SoL-Pi could not read the file back after the change. In its first release a "
    "`file://` path is enough to cause this.",
    impact="The change was made although the result is an error, and was not validated.",
    detection="The result is marked `[then_run:skipped]` for a reason other than a failed "
    "mutation or a changed file." + _RESOLVED,
    steps=("Run the command again, and have the model use plain file paths.", _READ_RESULT),
    confirm=_TRACE,
)
THEN_RUN_INVALID_ARGUMENTS = Reason(
    code="THEN_RUN_INVALID_ARGUMENTS",
    severity="warning",
    title="Pi refused the arguments of a fused call",
    meaning="The call did not fit the tool's schema. Most often `then_run` is a string, where it "
    'must be an object: `{"command": "npm test"}`.',
    impact="Neither the change nor the command happened. The model was told so.",
    detection="A call with `then_run` has Pi's validation error as its result." + _RESOLVED,
    steps=(
        'Tell the model in AGENTS.md that `then_run` is an object: `{"command": "..."}`.',
        "If the arguments were right, run `solpi-doctor doctor`: another extension may own the "
        "tool.",
    ),
    confirm=_TRACE,
)
