"""Reasons about any extension: what it loses to another, and what it costs."""

from solpi_doctor.catalogue.finding import Reason

_DOCTOR = "solpi-doctor doctor"
_ONE_OF_THEM = "Turn off the extension that you need less."

TOOL_SHADOWED = Reason(
    code="TOOL_SHADOWED",
    severity="warning",
    title="An extension loses a tool to another",
    meaning="Several extensions register a tool of one name, and the first in load order gets it. "
    "Pi says nothing when one of them registers after it has loaded.",
    impact="The model calls the winner's tool. The other extension may still act as if it had it.",
    detection="The live probe reads every extension's claims, and Pi's list of tools.",
    steps=(_ONE_OF_THEM, "Replacing one of Pi's own tools is no clash, and is not reported."),
    confirm="solpi-doctor graph",
)
COMMAND_CONFLICT = Reason(
    code="COMMAND_CONFLICT",
    severity="warning",
    title="A slash command has more than one owner",
    meaning="Two extensions register one command, or an extension registers one that Pi has.",
    impact="Pi keeps its own command. Those of extensions become `/name:1` and `/name:2`, and a "
    "plain `/name` goes to the model as a prompt.",
    detection="The live probe reads every extension's commands, and asks Pi which are its own.",
    steps=(_ONE_OF_THEM, "Or type the numbered names."),
    confirm=_DOCTOR,
)
SHORTCUT_CONFLICT = Reason(
    code="SHORTCUT_CONFLICT",
    severity="warning",
    title="A key has more than one owner",
    meaning="Of two extensions with one shortcut, the later gets it. Pi keeps the keys of its "
    "reserved actions. This is info when an extension takes the key of any other action.",
    impact="The key does not do what one of them promises.",
    detection="The live probe has Pi settle the shortcuts, with your keybindings.json.",
    steps=(
        "If the key is Pi's, give Pi's action another one in keybindings.json.",
        "Otherwise change the key in one extension's own settings, or turn that extension off.",
    ),
    confirm=_DOCTOR,
)
FLAG_CONFLICT = Reason(
    code="FLAG_CONFLICT",
    severity="error",
    title="A command-line flag has more than one owner",
    meaning="Two extensions register one flag while they load. This is a warning when an extension "
    "registers a flag that Pi has itself.",
    impact="With two extensions Pi exits with status 1. Pi's own flag never reaches one.",
    detection="The live probe reads Pi's load errors, and tries each flag on Pi's own parser.",
    steps=(_ONE_OF_THEM,),
    confirm=_DOCTOR,
)
PROVIDER_CONFLICT = Reason(
    code="PROVIDER_CONFLICT",
    severity="warning",
    title="An extension overwrites another's model provider",
    meaning="Two extensions give one provider different values for the same field. Pi keeps the "
    "later one, and says nothing.",
    impact="The earlier extension's models, address or login are not used.",
    detection="The live probe compares the registrations. It records fields' names, never values.",
    steps=(_ONE_OF_THEM, "Changing one of Pi's own providers is no clash, and is not reported."),
    confirm="pi --list-models",
)
PACKAGE_DUPLICATE = Reason(
    code="PACKAGE_DUPLICATE",
    severity="warning",
    title="One package loads from two places",
    meaning="Pi tells packages apart by their source, so a checkout, a worktree, a copy in "
    "`extensions/` and an `-e` all load beside the installed one. It is an error if it stops Pi.",
    impact="Its hooks run twice and its commands get numbers. If it registers a tool or a flag "
    "while it loads, Pi exits with status 1.",
    detection="Two extensions have one package name, or one file name and the same bytes, and what "
    "they register agrees.",
    steps=("Keep one copy, and turn the others off.",),
    confirm=_DOCTOR,
)
CLASHES_UNVERIFIED = Reason(
    code="CLASHES_UNVERIFIED",
    severity="info",
    title="Some clashes could not be checked on this Pi",
    meaning="The doctor asks Pi's internal code which commands, flags and keys are Pi's own, and "
    "this Pi did not answer.",
    impact="An extension may lose a command, a flag or a key without a finding.",
    detection="The live probe's call failed.",
    steps=("Start Pi in a terminal, and read what it lists under [Extension issues].",),
    confirm="pi",
)
PI_WARNING = Reason(
    code="PI_WARNING",
    severity="info",
    title="Pi or an extension shows a warning",
    meaning="No other finding explains it, so it is given in its own words. It is a warning if it "
    "is about a skill, prompt or theme, tells of a failure that the stage did not cause, or is "
    "printed over Pi's screen.",
    impact="Pi runs. The message says what it goes without.",
    detection="The warnings and errors that the staged Pi prints, or puts on its screen.",
    steps=("Do as the warning says, or leave it if that is what you meant.",),
    confirm=_DOCTOR,
)
EXTENSION_SLOW = Reason(
    code="EXTENSION_SLOW",
    severity="warning",
    title="An extension adds over 3 s to a start or to a prompt",
    meaning="Pi waits for each extension's import, factory and handlers in turn.",
    impact="Every start of Pi, or a prompt, takes that much longer.",
    detection="The live probe times them. Time spent compiling, waiting for a core on a busy "
    "machine, or retrying what the sandbox refused does not count.",
    steps=(
        "To see where the time goes, run `solpi-doctor profile`.",
        "Update the extension, or load it with `-e` only when you need it.",
    ),
    confirm="solpi-doctor profile",
)
EXTENSION_KEEPS_PI_ALIVE = Reason(
    code="EXTENSION_KEEPS_PI_ALIVE",
    severity="info",
    title="An extension keeps `pi -p` from exiting",
    meaning="It leaves a timer, a file watcher, a server or a child process running after "
    "`session_shutdown`.",
    impact="`pi -p` and `pi --mode json` answer and then hang, and so does a script that waits for "
    "them. The terminal UI and RPC mode exit as usual.",
    detection="The live probe notes who starts each, and looks at them as Pi exits.",
    steps=(
        "The extension should stop it in `session_shutdown`, or call `unref()` on it.",
        "Until then, turn the extension off for scripted runs.",
    ),
    confirm='pi -p "Say hello."',
)
