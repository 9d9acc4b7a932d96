"""Reasons about how the run on the stage went."""

from solpi_doctor.catalogue.finding import Reason

EXTENSION_HANGS = Reason(
    code="EXTENSION_HANGS",
    severity="error",
    title="An extension's handler does not return",
    meaning="Pi waits for each handler, and this one had not returned after 30 s in which nothing "
    "else happened.",
    impact="The turn never ends, or Pi never exits.",
    detection="The probe marks the start and the end of every handler.",
    steps=(
        "If the handler is only slow, allow it more time with `--timeout 120`.",
        "Otherwise update that extension, or turn it off.",
    ),
    confirm="solpi-doctor doctor",
)
PI_CRASHED = Reason(
    code="PI_CRASHED",
    severity="error",
    title="Pi exits in the middle of a session",
    meaning="Pi started, and its process ended in the scene that the finding names: on a prompt, "
    "or on `/compact`, `/new`, `/reload` or the like.",
    impact="The same step ends a real session.",
    detection="The staged Pi exited before the doctor asked it to. The culprit is the extension in "
    "the stack, or else the one whose handler began that timer or child process.",
    steps=("To find the extension that does it, run `solpi-doctor fix-plan`.",),
    confirm="solpi-doctor doctor",
)
EXTENSION_CONFINED = Reason(
    code="EXTENSION_CONFINED",
    severity="info",
    title="The sandbox stopped a write or a connection",
    meaning="An extension tried to write outside the stage, to connect, or to signal another "
    "process, and was refused. Where the system has no sandbox, it may not run a program or a "
    "native addon either. That is no fault of the extension.",
    impact="What the extension would have done next is unverified.",
    detection="The probe watches Node's own calls, not those of a child process.",
    steps=("To see what really happens, use Pi once and run `solpi-doctor status`.",),
    confirm="solpi-doctor status",
)
STAGE_WITHHELD_FILE = Reason(
    code="STAGE_WITHHELD_FILE",
    severity="info",
    title="An extension looked for a file that the stage does not copy",
    meaning="An extension gets a copy of each small file that it looks for in your home or "
    "project, but not of the repository, of a large file, or of what may be a credential.",
    impact="What the extension does with that file is unverified.",
    detection="The probe watches Node's own file calls, not those of a child process.",
    steps=("To see what really happens, use Pi once and run `solpi-doctor status`.",),
    confirm="solpi-doctor status",
)
BASH_IGNORES_SHELL_SETTINGS = Reason(
    code="BASH_IGNORES_SHELL_SETTINGS",
    severity="warning",
    title="An extension's bash drops your shell settings",
    meaning="An extension has replaced `bash` with a wrapper that does not pass on `shellPath` or "
    "`shellCommandPrefix`.",
    impact="Commands run in another shell, or without your aliases and variables.",
    detection="The wrapper is given a command that does nothing, and the process that it starts is "
    "compared with the one that Pi's own would.",
    steps=("Update that extension, or have it leave `bash` alone.",),
    confirm="solpi-doctor doctor",
)
