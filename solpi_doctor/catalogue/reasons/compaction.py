"""Reasons about Online Context Compact."""

from solpi_doctor.catalogue.finding import Reason

_TRACE = "solpi-doctor trace --type plan,compaction"

OCC_NO_BOUNDARY = Reason(
    code="OCC_NO_BOUNDARY",
    severity="info",
    title="No plan step was completed",
    meaning="OCC considers a compaction only when the model marks a step `completed` with "
    "`update_plan`. That did not happen in this session.",
    impact="OCC had nothing to decide. Pi's own compaction works as usual.",
    detection="The log has OCC's state, and no `update_plan` result that is a boundary.",
    steps=(
        "Nothing needs fixing. For long tasks, ask the model to keep a plan with `update_plan`.",
    ),
    confirm=_TRACE,
)
OCC_SKIPPED = Reason(
    code="OCC_SKIPPED",
    severity="info",
    title="A plan step was completed and nothing was compacted",
    meaning="At a boundary OCC compacts only if the window is nearly full, or if enough requests "
    "seem to remain to make up for rewriting the prompt cache. It always keeps about 20,000 "
    "tokens, so a short session never qualifies.",
    impact="None: this is the usual outcome.",
    detection="A boundary with no compaction after it. SoL-Pi stores neither the decision nor "
    "its reason, so a reason given here is an estimate from the size of the context.",
    steps=(
        "Nothing needs fixing. A lower `cacheWriteReadRatio` in sol-pi.json makes OCC compact "
        "sooner.",
    ),
    confirm=_TRACE,
)
OCC_COMPACTION_FAILED = Reason(
    code="OCC_COMPACTION_FAILED",
    severity="warning",
    title="OCC stopped the run to compact, and the compaction failed",
    meaning="The request for a summary failed or was cut off, or an extension cancelled it. "
    "SoL-Pi 0.1.1 then tells the model to go on.",
    impact="The run went on with its whole context, so it saved nothing and may fill the window.",
    detection="OCC's abort and its reminder, with no compaction between them, and no entry that "
    "says that there was nothing to compact.",
    steps=(
        "Run `/compact` in that session: Pi shows the error, which the log does not hold. Then "
        "check the provider's login, quota and status.",
    ),
    confirm=_TRACE,
)
OCC_NOT_RESUMED = Reason(
    code="OCC_NOT_RESUMED",
    severity="warning",
    title="OCC stopped the run and nothing continued it",
    meaning="To compact, OCC aborts the run, and starts it again afterwards. It does not restart "
    "when the summary request fails, when Pi finds nothing to compact, or when Pi's automatic "
    "compaction gets there first.",
    impact="The task stopped half done, with `This operation was aborted`. The history is intact.",
    detection="An empty aborted reply straight after a boundary, and then no further request. "
    "Pressing Esc at that very moment looks the same. It is only info once you continued the "
    "session yourself.",
    steps=(
        "Resume the session with `pi --continue` and tell the model to go on.",
        "If Pi's automatic compaction got there first, lower `compaction.reserveTokens` in Pi's "
        "settings.json to 4096.",
        'For unattended runs, set `"onlineContextCompact": false` in sol-pi.json.',
    ),
    confirm=_TRACE,
)
CONTEXT_MANAGER_CONFLICT = Reason(
    code="CONTEXT_MANAGER_CONFLICT",
    severity="warning",
    title="Another extension also manages the context",
    meaning="Another extension handles compaction while OCC is on, or rewrites the context after "
    "SoL-Pi while ObservationPack is on.",
    impact="It may cancel or replace OCC's compaction and leave the run stopped, or alter the "
    "placeholders that the model needs for a recall.",
    detection="Inferred from the events that each extension subscribes to, and the load order. "
    "What its handler does is not known.",
    steps=(
        "Keep one context manager: switch off that extension, or the mechanism in sol-pi.json.",
        "If they work together for you, pass `--ignore CONTEXT_MANAGER_CONFLICT`.",
    ),
    confirm="solpi-doctor graph",
)
