"""Reasons about the parts of the machine that the stage replaces."""

from solpi_doctor.catalogue.finding import Reason

_LIVE = "solpi-doctor doctor"
_STATIC = "solpi-doctor doctor --static"

SESSION_DIR_UNUSABLE = Reason(
    code="SESSION_DIR_UNUSABLE",
    severity="error",
    title="The session folder cannot be written",
    meaning="The folder for this project's sessions, or SoL-Pi's `sol-pi` folder in it, is a "
    "dangling link or a file, is closed to you, or lies on a disk that is full or read-only.",
    impact="Pi exits at start or at the first reply. If only `sol-pi` is at fault, Pi runs, and "
    "nothing is packed or reduced.",
    detection="The nearest part of the real path that exists is inspected. Nothing is written.",
    steps=(
        "Repair the path that the finding names.",
        "Or keep sessions elsewhere, with `sessionDir` in settings.json.",
    ),
    confirm=_STATIC,
)
SHELL_UNAVAILABLE = Reason(
    code="SHELL_UNAVAILABLE",
    severity="error",
    title="The shell is missing or cannot run",
    meaning="`shellPath` names no program, or the bash that Pi finds by itself does not run.",
    impact="Every command fails, in the bash tool and in `then_run`.",
    detection="The shell is chosen as Pi chooses it. The live probe also has it run `echo`. A "
    "script that fails there is only a warning, since it may need your real home.",
    steps=(
        "Give `shellPath` the absolute path of a bash, or delete the setting.",
        "On Windows, install Git for Windows.",
    ),
    confirm=_LIVE,
)
MODEL_UNAVAILABLE = Reason(
    code="MODEL_UNAVAILABLE",
    severity="warning",
    title="Pi would not use the model that you name",
    meaning="The model is unknown when Pi chooses, has no login, is left out by `enabledModels`, "
    "or names an `api` that Pi lacks. It is an error when Pi exits on its model flags. It is "
    "info when there is no login at all, as in CI, or when the stage cannot see the provider.",
    impact="Pi takes another model without a word, or every prompt fails.",
    detection="The staged Pi's own registry and resolver, with dummy credentials. No model is "
    "called, so a key that has been revoked is not noticed.",
    steps=(
        "Choose a model from `pi --list-models`, or run /login in Pi.",
        "An extension must register its provider while it loads, not in `session_start`.",
    ),
    confirm=_LIVE,
)
PI_SETTING_MISFIT = Reason(
    code="PI_SETTING_MISFIT",
    severity="info",
    title="A setting does not fit Pi's schema",
    meaning="The schema that this Pi ships rejects the value, and Pi is not known to fail on it.",
    impact='Pi falls back to the default or takes the value loosely: "false" in quotes is true.',
    detection="settings.json is held against `schemas/settings.schema.json` in Pi's package.",
    steps=("Correct the value as Pi's docs/settings.md shows, or delete it.",),
    confirm=_STATIC,
)
OCC_SETTINGS_CONFLICT = Reason(
    code="OCC_SETTINGS_CONFLICT",
    severity="warning",
    title="Pi's compaction settings can strand OCC",
    meaning="This SoL-Pi assumes that a compaction keeps 20,000 tokens, and "
    "`compaction.keepRecentTokens` is higher.",
    impact="OCC aborts the run, Pi finds nothing to compact, and nothing resumes the task.",
    detection="The setting, and whether SoL-Pi's source resumes after a refused compaction.",
    steps=("Set `compaction.keepRecentTokens` to 20000, or update SoL-Pi.",),
    confirm=_STATIC,
)
REDUCER_SKIPS_CODEMODE = Reason(
    code="REDUCER_SKIPS_CODEMODE",
    severity="warning",
    title="The reducer is idle under codemode",
    meaning="With `codemode.mode` set to `only`, every command runs inside a script, and this "
    "SoL-Pi leaves the results of such calls alone.",
    impact="No log is ever reduced.",
    detection="The setting, the tools that the model is sent, and SoL-Pi's source.",
    steps=('Set `codemode.mode` to "on", or turn the reducer off.',),
    confirm=_LIVE,
)
