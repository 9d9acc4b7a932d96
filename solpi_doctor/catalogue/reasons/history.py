"""Reasons that come from Pi's own records: its crashes, and its session logs."""

from solpi_doctor.catalogue.finding import Reason

PI_CRASHED_RECENTLY = Reason(
    code="PI_CRASHED_RECENTLY",
    severity="warning",
    title="Pi crashed recently",
    meaning="Pi's own records hold a crash of the last seven days, and its culprit has not "
    "changed since.",
    impact="It can crash in the same way again, in the middle of a turn.",
    detection="From `crashes.json` and `pi-tui-crash.log` in the agent folder. The culprit is the "
    "first extension in the stack. With no such frame it is inferred from the error's words, or "
    "from what the session was doing. A terminal that was closed does not count.",
    steps=(
        "Update the extension that the finding names, or turn it off.",
        "If it names none, update Pi, and see whether `pi --no-extensions` crashes too.",
    ),
    confirm="solpi-doctor doctor",
)
REQUESTS_FAILING = Reason(
    code="REQUESTS_FAILING",
    severity="warning",
    title="Requests to the model keep failing",
    meaning="The latest requests to a model failed in a way that a retry does not cure, and none "
    "has been answered since.",
    impact="The next prompt to that model will most likely fail too.",
    detection="From the errors in the project's logs of the last seven days. The finding has the "
    "HTTP status, the tool or entry that the provider's text points at, the source of a refused "
    "key, and what changed since the last good request. A rate limit and an abort do not count.",
    steps=(
        "Follow the finding: its fix depends on the cause.",
        "Send one prompt. An answer from that model clears the finding.",
    ),
    confirm="solpi-doctor status --static",
)
TOOL_KEEPS_FAILING = Reason(
    code="TOOL_KEEPS_FAILING",
    severity="warning",
    title="A tool keeps failing",
    meaning="A tool's latest calls all failed in the same way, whatever their arguments.",
    impact="The model cannot use it, and spends requests on trying or on working round it.",
    detection="From the results in the project's logs of the last seven days. One failure is "
    "enough for an extension's tool that never worked, and is broken or not set up. Failing tests, "
    "a missing file and a call that was aborted or blocked do not count. It is an error when the "
    "stage shows a tool with no code, or a hook that makes an ordinary call fail.",
    steps=(
        "Read the whole error with the `trace` command that the finding gives.",
        "Supply what it lacks, or update the tool's extension, or turn that off.",
    ),
    confirm="solpi-doctor status --static",
)
SESSION_LOOPS = Reason(
    code="SESSION_LOOPS",
    severity="warning",
    title="A session goes round in circles",
    meaning="A recent session ends with a compaction on every turn, with an extension that "
    "answers each reply with the same message, or with one call made again and again.",
    impact="Each round is paid for, and gets no further.",
    detection="From the end of the latest logs: 3 compactions with at most 2 replies between "
    "them, 5 messages that follow a reply at once and lead to no call, or 15 equal calls with "
    "equal results.",
    steps=(
        "For compactions, keep `compaction.reserveTokens` and `compaction.keepRecentTokens` "
        "together well below the model's `contextWindow`.",
        "Otherwise update the extension that the finding names, or turn it off.",
    ),
    confirm="solpi-doctor status --static",
)
SESSION_NOT_RESUMABLE = Reason(
    code="SESSION_NOT_RESUMABLE",
    severity="warning",
    title="A session would not resume as it was",
    meaning="A resume would lose part of the conversation, have every request refused, or stop Pi.",
    impact="Pi rebuilds a session from its last entry, parent by parent. It drops all before a "
    "missing entry without a word, and sends a result that has lost its call as it is.",
    detection="The log is rebuilt by Pi's rules, and a copy of it is resumed on the stage. It is "
    "an error when that fails too. `doctor` judges the latest session, and `status --session` any.",
    steps=(
        "Open the session, run `/tree`, and choose the last sound entry, which the finding names.",
        "If Pi cannot open it, start a new session. Do not edit the log.",
    ),
    confirm="solpi-doctor status --session FILE",
)
