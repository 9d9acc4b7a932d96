"""Reasons about installed extensions and Pi's start-up."""

from solpi_doctor.catalogue.finding import Reason

_LIVE = "solpi-doctor doctor"
_STATIC = "solpi-doctor doctor --static"

PI_SETTINGS_INVALID = Reason(
    code="PI_SETTINGS_INVALID",
    severity="error",
    title="Pi cannot use one of its own files",
    meaning="settings.json, trust.json, auth.json or models.json is not strict JSON. Only "
    "models.json may have `//` comments and trailing commas, and a byte order mark fails on Pi "
    "0.84.2. Or a value has a type that Pi cannot use, or Pi may not "
    "write its lock in the file's folder.",
    impact="Pi takes a broken settings.json as empty, so it loads none of its packages. A broken "
    "trust.json makes Pi exit when it looks there. With a broken auth.json no login works, and "
    "with a broken models.json every custom provider is gone.",
    detection="The file is parsed by the rules of the installed Pi. The finding gives the "
    "position, and never the text.",
    steps=("Correct the file at the line and column given, then start Pi again.",),
    confirm=_STATIC,
)
PI_START_FAILED = Reason(
    code="PI_START_FAILED",
    severity="error",
    title="Pi exits before it is ready",
    meaning="Pi ended on the stage, for a cause that has no more exact code.",
    impact="Nothing runs, and no tool can be verified.",
    detection="The live probe. The finding gives the exit status and Pi's error line.",
    steps=(
        "Run `solpi-doctor doctor -- --no-extensions`. If Pi then starts, it is an extension.",
        "If it still fails, install Pi again.",
    ),
    confirm=_LIVE,
)
PI_START_TIMEOUT = Reason(
    code="PI_START_TIMEOUT",
    severity="error",
    title="Pi hangs at start",
    meaning="Pi made no request within the time limit, or waits for what can never happen.",
    impact="Pi hangs for you too, unless the machine is only slow.",
    detection="The live probe, which names the extension whose turn it was.",
    steps=(
        "Turn off or repair the extension that is named.",
        "On a slow machine, raise the limit with `--timeout 120`.",
    ),
    confirm=_LIVE,
)
EXTENSION_LOAD_FAILED = Reason(
    code="EXTENSION_LOAD_FAILED",
    severity="error",
    title="An extension fails to load",
    meaning="It has a syntax error, lacks a module, or throws while it loads.",
    impact="Pi exits with status 1, so no extension runs.",
    detection="The live probe reads Pi's load errors. A second, read-only start with your real "
    "home, project and environment must fail too.",
    steps=("Repair, update or turn off the extension that is named.",),
    confirm=_LIVE,
)
TOOL_CONFLICT = Reason(
    code="TOOL_CONFLICT",
    severity="error",
    title="Two extensions claim one tool while they load",
    meaning="Pi refuses two claims made at load time. SoL-Pi claims later, and is never one.",
    impact="Pi exits with status 1.",
    detection="The live probe reads Pi's load errors.",
    steps=("Turn off one of the two extensions.",),
    confirm=_LIVE,
)
EXTENSION_RUNTIME_ERROR = Reason(
    code="EXTENSION_RUNTIME_ERROR",
    severity="warning",
    title="An extension threw after it loaded",
    meaning="One of its handlers failed. This is an error when the extension is SoL-Pi.",
    impact="Pi goes on without what that handler does. If SoL-Pi fails at session start, all "
    "four mechanisms are off.",
    detection="The live probe listens for Pi's extension errors.",
    steps=("Update the extension, or take the message to its author.",),
    confirm=_LIVE,
)
SOLPI_NOT_INSTALLED = Reason(
    code="SOLPI_NOT_INSTALLED",
    severity="error",
    title="Pi loads no SoL-Pi",
    meaning="SoL-Pi is absent, filtered out, or only in a project that Pi does not trust.",
    impact="None of the four mechanisms runs, whatever sol-pi.json says.",
    detection="Each extension is recognised by its files, also behind a wrapper. SoL-Pi is "
    "expected with `--with-solpi`, or where a sol-pi.json, a listed package, a copy on disk or a "
    "log of the last week is a sign of it.",
    steps=(
        "Run `pi install git:github.com/NVlabs/SoL-Pi`.",
        "If it is installed, remove the filter or trust the project, as the finding says.",
        "If you no longer use it, delete its sol-pi.json, or pass `--without-solpi`.",
    ),
    confirm=_STATIC,
)
SOLPI_DUPLICATE_INSTALL = Reason(
    code="SOLPI_DUPLICATE_INSTALL",
    severity="warning",
    title="SoL-Pi loads twice",
    meaning="Two copies load, such as a git package and a local checkout. Pi says nothing.",
    impact="The first gets the tools, but the hooks of both run: ledger rows and OCC state double.",
    detection="More than one extension in the load order is SoL-Pi.",
    steps=("Remove all copies but one.",),
    confirm=_STATIC,
)
PACKAGE_MISSING = Reason(
    code="PACKAGE_MISSING",
    severity="warning",
    title="A listed package is not on disk",
    meaning="settings.json lists a package whose folder is absent, or whose version is outside "
    "the listed range.",
    impact="Offline, Pi skips it with no message. Online, it tries to install an npm or git one, "
    "which may then take or hide a tool: until then the tools are unverified.",
    detection="Each entry of `packages` is traced to the folder that Pi would use.",
    steps=("Install the package, or correct or delete its entry.",),
    confirm=_STATIC,
)
PROJECT_EXTENSIONS_SKIPPED = Reason(
    code="PROJECT_EXTENSIONS_SKIPPED",
    severity="info",
    title="The project's extensions were not run",
    meaning="The project has extensions, and Pi does not trust it or would ask first.",
    impact="A headless Pi skips them too. If you say yes in Pi, they load ahead of yours and may "
    "take SoL-Pi's tools.",
    detection="The trust decision, and the project's settings and extensions folder.",
    steps=("If you trust this project, run `solpi-doctor doctor -- --approve`.",),
    confirm=_STATIC,
)
PI_FLAGS_NOT_APPLIED = Reason(
    code="PI_FLAGS_NOT_APPLIED",
    severity="info",
    title="Some of Pi's flags were left out",
    meaning="Flags about sessions, prompts and modes never reach the stage. A key is replaced by a "
    "dummy, and an extension's flag is given without its value.",
    impact="They could touch real files, a real model or another machine. `--session-dir` is "
    "checked all the same.",
    detection="The words after `--` are read as Pi reads them.",
    steps=("Nothing to do.",),
    confirm=_STATIC,
)
