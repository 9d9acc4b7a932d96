"""Reasons about sessions and other input that is absent, damaged or too large."""

from solpi_doctor.catalogue.finding import Reason

NO_SESSION = Reason(
    code="NO_SESSION",
    severity="warning",
    title="There is no session",
    meaning="Pi runs with `--no-session`, or a command that reads sessions found none.",
    impact="Without a session ObservationPack packs nothing, the reducer is idle and OCC's state "
    "ends with the process. `then_run` still works. With no log, nothing can show what ran.",
    detection="From the Pi flags after `--`, or from the project's session folder.",
    steps=(
        "Start Pi without `--no-session`.",
        "If the sessions are elsewhere, pass `--project`, `--session-dir` or `--session FILE`.",
    ),
    confirm="solpi-doctor sessions --all-projects",
)
SESSION_LOG_DAMAGED = Reason(
    code="SESSION_LOG_DAMAGED",
    severity="warning",
    title="Part of a session log or ledger could not be read",
    meaning="Some lines are not JSON objects or have text where a number belongs, or the file "
    "cannot be opened. A torn last line is what a kill or a full disk leaves.",
    impact="What those lines recorded is not in the report. Pi skips them too, and so a resume "
    "loses all that came before a damaged entry of its branch: that is `SESSION_NOT_RESUMABLE`.",
    detection="Each line is parsed as the file streams; the finding lists the line numbers.",
    steps=(
        "Keep the file as it is, and read the report as covering the other lines only.",
        "If this is a copy, copy the original again, whole.",
    ),
    confirm="solpi-doctor status --static",
)
EARLIER_SESSION_FAILED = Reason(
    code="EARLIER_SESSION_FAILED",
    severity="warning",
    title="A recent earlier session has an error",
    meaning="The latest session does not show it, but in one shortly before it a `then_run` was "
    "lost or falsely passed, or a recall failed.",
    impact="That session's work may rest on a check that never ran or that failed, and the cause "
    "may still be in the install.",
    detection="The sessions of the week before the latest are read too. It is only info once a "
    "later session shows the same thing going right.",
    steps=("Read that session's own report with `solpi-doctor status --session ID`.",),
    confirm="solpi-doctor status --since 7d",
)
INPUT_TOO_LARGE = Reason(
    code="INPUT_TOO_LARGE",
    severity="error",
    title="Input is past a limit",
    meaning="A config, settings file, manifest or sidecar is over 1 MiB, a session line over "
    "128 MiB, an object over 1 GiB, or JSON is nested more than 200 deep.",
    impact="The doctor did not judge that input. In a log, it still reads the other lines.",
    detection="Size and depth are checked before the input is parsed.",
    steps=("Check that this is the file you meant, and that nothing else was written over it.",),
    confirm="solpi-doctor doctor --static",
)
