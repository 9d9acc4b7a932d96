"""Reasons that only the two gates, selftest and preflight, can give."""

from solpi_doctor.catalogue.finding import Reason

SELFTEST_FAILED = Reason(
    code="SELFTEST_FAILED",
    severity="error",
    title="A mechanism did not have its effect",
    meaning="The scripted model exercised the mechanism, and what should follow did not.",
    impact="The mechanism is on, and does not work on this Pi with these extensions.",
    detection="Files that commands leave, the requests that the model gets, and the archive.",
    steps=(
        "Try SoL-Pi alone: add `-- --no-extensions -e` and its folder. If that passes, another "
        "extension interferes.",
        "Otherwise update SoL-Pi, or go back to a Pi on which the selftest passes.",
    ),
    confirm="solpi-doctor selftest",
)
GATE_INCOMPLETE = Reason(
    code="GATE_INCOMPLETE",
    severity="warning",
    title="A live check that was asked for did not run",
    meaning="Pi did not start, no mechanism is on, the candidate did not load, or a tool that a "
    "trial needs is missing or another extension's.",
    impact="The gate exits 1, even with `--ignore`: what was not tried has not passed.",
    detection="Each trial, and the loading of the candidate, is accounted for.",
    steps=(
        "Clear the other findings, then run the gate again.",
        "To call another extension's tool, which may act on a remote machine, add "
        "`--allow-foreign-tools`.",
    ),
    confirm="solpi-doctor selftest",
)
PACKAGE_OMITS_FILE = Reason(
    code="PACKAGE_OMITS_FILE",
    severity="error",
    title="The package leaves out a file that it needs",
    meaning="The file is in the checkout, but npm would not publish it, or git does not track it.",
    impact="The checkout works. For users, Pi exits at start or skips that part without a word.",
    detection="npm or git lists the files that users get, and the candidate is tried with only "
    "those.",
    steps=('Add the file to "files" in package.json, or to git.',),
    confirm="solpi-doctor preflight DIR",
)
SCRIPTED_CALL_FAILED = Reason(
    code="SCRIPTED_CALL_FAILED",
    severity="error",
    title="A call that the author scripted did not give what it should",
    meaning="A call in the package's `solpi-doctor.json` had another outcome than the file says, "
    "gave a result of the wrong shape or broke its renderer; or that file is not valid.",
    impact="Users meet the same failure. A result with no `content` can end Pi.",
    detection="Each call is made through Pi on the stage, and drawn collapsed and expanded.",
    steps=("Correct the tool or the command, or what the file expects of it.",),
    confirm="solpi-doctor preflight DIR",
)
CANDIDATE_LOSES_TOOL = Reason(
    code="CANDIDATE_LOSES_TOOL",
    severity="warning",
    title="The candidate would lose a tool",
    meaning="An extension that loads earlier claims the same tool, and Pi would say nothing.",
    impact="The candidate's version of that tool would never run.",
    detection="`preflight` loads it where `pi install` would put it, and lists every claim.",
    steps=("Turn the other extension off, or do without that tool of the candidate.",),
    confirm="solpi-doctor preflight DIR",
)
CANDIDATE_TAKES_TOOL = Reason(
    code="CANDIDATE_TAKES_TOOL",
    severity="warning",
    title="The candidate would take another extension's tool",
    meaning="It would load before an extension that claims the same tool.",
    impact="That extension's tool would stop running, with no message.",
    detection="`preflight` loads it where `pi install` would put it, and lists every claim.",
    steps=("Install it for the user and not for the project, or accept the loss.",),
    confirm="solpi-doctor preflight DIR",
)
TRIAL_NOT_RUN = Reason(
    code="TRIAL_NOT_RUN",
    severity="info",
    title="A mechanism could not be tried",
    meaning="A guard refused the trial's call, a tool that it needs is another extension's, or the "
    "stage lacks something. A guard that asks before each call is doing its job.",
    impact="Whether the mechanism works is unknown.",
    detection="Each trial is accounted for, and the probe sees which handler blocked a call.",
    steps=("To see what really happens, use Pi once and run `solpi-doctor status`.",),
    confirm="solpi-doctor status",
)
