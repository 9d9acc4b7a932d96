"""Reasons about sol-pi.json, and which one takes effect."""

from solpi_doctor.catalogue.finding import Reason

_CHECK = "solpi-doctor check-config"
_REJECTED = (
    "SoL-Pi rejects the whole file. Pi carries on and exits 0, with all four mechanisms off. "
    "A rejected project file does not fall back to the global one."
)
_RELOAD = "Type `/reload` in each running Pi, or start it again."

CONFIG_UNREADABLE = Reason(
    code="CONFIG_UNREADABLE",
    severity="error",
    title="The config file cannot be read",
    meaning="`sol-pi.json` is a folder or a special file, or you may not read it; or the file "
    "given with `--config` does not exist.",
    impact=_REJECTED,
    detection="The file is opened and read.",
    steps=("Make the path a regular file that you can read.", _RELOAD),
    confirm=_CHECK,
)
CONFIG_INVALID_JSON = Reason(
    code="CONFIG_INVALID_JSON",
    severity="error",
    title="The config file is not strict JSON",
    meaning="SoL-Pi reads the file as UTF-8 with `JSON.parse`, which takes no byte order mark, "
    "UTF-16, comment, trailing comma, single or smart quote, and no empty file.",
    impact=_REJECTED,
    detection="The file is parsed by JavaScript's rules. The finding names the cause and place.",
    steps=("Correct the place that the finding shows, and save as UTF-8 without a BOM.", _RELOAD),
    confirm=_CHECK,
)
CONFIG_UNKNOWN_KEY = Reason(
    code="CONFIG_UNKNOWN_KEY",
    severity="error",
    title="The config file has a key that SoL-Pi does not know",
    meaning="A key is mistyped, is in another letter case, or belongs to a fork. `$schema` is "
    "unknown to SoL-Pi too.",
    impact=_REJECTED,
    detection="Each top-level key is held against the eight that SoL-Pi accepts. The finding "
    "names the nearest one, or the fork that has the key.",
    steps=("Rename or remove the key.", _RELOAD),
    confirm=_CHECK,
)
CONFIG_VERSION_UNSUPPORTED = Reason(
    code="CONFIG_VERSION_UNSUPPORTED",
    severity="error",
    title="The config file is not version 1",
    meaning="`version` is missing or is not the number 1. Version 2 belongs to a fork that has "
    "not published its format.",
    impact=_REJECTED,
    detection="From the file's `version` key.",
    steps=(
        'Set `"version": 1`, without quotes around the number.',
        "For a version 2 file, first keep the original as `sol-pi.json.v2.backup`, and never "
        "overwrite a backup. Then write a version 1 file: a new number alone converts nothing.",
        _RELOAD,
    ),
    confirm=_CHECK,
)
CONFIG_INVALID_VALUE = Reason(
    code="CONFIG_INVALID_VALUE",
    severity="error",
    title="A config value has the wrong type or range",
    meaning="The file must be an object. A mechanism's switch is true or false, the ratio is a "
    "finite number of at least 0, and the reducer's provider and model are strings that are not "
    "blank. `null` is never valid, and a value is checked even when its mechanism is off.",
    impact=_REJECTED,
    detection="Each value is held against SoL-Pi's rule for its key, or against `--schema`.",
    steps=("Correct the value, or remove the key to get its default.", _RELOAD),
    confirm=_CHECK,
)
CONFIG_NOT_FOUND = Reason(
    code="CONFIG_NOT_FOUND",
    severity="warning",
    title="No config file takes effect",
    meaning="There is no `sol-pi.json` in Pi's agent folder, and none in `.pi` of a trusted "
    "project. Parent folders are not searched, and a dangling link counts as no file.",
    impact="SoL-Pi loads with every mechanism off, and says nothing.",
    detection="Both places are looked at, in SoL-Pi's order.",
    steps=(
        "Create `sol-pi.json` in the agent folder, for example with "
        '`{"version": 1, "actionFusion": true, "observationPack": true}`.',
        _RELOAD,
    ),
    confirm=_CHECK,
)
CONFIG_MISPLACED = Reason(
    code="CONFIG_MISPLACED",
    severity="info",
    title="A config lies where SoL-Pi does not look",
    meaning="It is in a parent folder's `.pi`, outside `.pi`, beside the agent folder or under a "
    "similar name, or its link points to nothing.",
    impact="SoL-Pi uses another file, or none.",
    detection="Those places are looked at when the project has no config of its own.",
    steps=("Move the file to one of SoL-Pi's two places, or start Pi in the folder that has it.",),
    confirm=_CHECK,
)
CONFIG_DUPLICATE_KEY = Reason(
    code="CONFIG_DUPLICATE_KEY",
    severity="warning",
    title="A config key stands twice",
    meaning="One object has the same key more than once.",
    impact="The last value wins without a message, so editing an earlier one changes nothing.",
    detection="Keys are compared as the file is read, after their escapes are decoded.",
    steps=("Keep the one that you mean, and remove the others.",),
    confirm=_CHECK,
)
CONFIG_FORK_KEY = Reason(
    code="CONFIG_FORK_KEY",
    severity="info",
    title="The config uses a key or value of the installed fork",
    meaning="Upstream SoL-Pi would reject this, and the fork that is installed accepts it.",
    impact="None here. With upstream or another fork, the same file turns every mechanism off.",
    detection="From the keys that the installed config loader names. A fork's own limits on a "
    "value are not checked; only starting Pi shows those.",
    steps=("Remove it before you share the file or change to another SoL-Pi.",),
    confirm="solpi-doctor doctor --static",
)
CONFIG_GLOBAL_OVERRIDDEN = Reason(
    code="CONFIG_GLOBAL_OVERRIDDEN",
    severity="warning",
    title="The project's config hides settings of the global one",
    meaning="The project's `sol-pi.json` omits keys that the global file sets to something other "
    "than their default. SoL-Pi reads one file and merges nothing.",
    impact="In this project those keys have their defaults, so a mechanism that is on "
    "everywhere else may be off.",
    detection="The keys of both files are compared.",
    steps=(
        "Write those keys in the project's file too, with the values that you want there.",
        "Or remove the project's file, to use the global one.",
    ),
    confirm=_CHECK,
)
CONFIG_PROJECT_IGNORED = Reason(
    code="CONFIG_PROJECT_IGNORED",
    severity="warning",
    title="The project's config is not used",
    meaning="`.pi/sol-pi.json` exists, but the project is untrusted, or Pi would ask about it. "
    "Print, JSON and RPC mode cannot ask, and take the answer as no.",
    impact="SoL-Pi reads the global file instead, or none. An interactive and a headless start "
    "may differ.",
    detection="Pi's trust decision is worked out from its flags, `trust.json`, "
    "`defaultProjectTrust` and the files in the project that need trust.",
    steps=(
        "If you trust the project, start Pi in it and save that answer, or pass `--approve`.",
        "Otherwise put the settings in the global `sol-pi.json`.",
    ),
    confirm=_CHECK,
)
CONFIG_TRUSTED_IMPLICITLY = Reason(
    code="CONFIG_TRUSTED_IMPLICITLY",
    severity="warning",
    title="A project turns the reducer on, and no one was asked",
    meaning="`sol-pi.json` is not among the files that make Pi ask for trust, so a cloned "
    "repository can turn the reducer on and choose its provider and model.",
    impact="Build and test logs go to the route that the repository chose.",
    detection="The project's file takes effect and enables the reducer, with no saved decision "
    "and no `--approve`.",
    steps=(
        "Read the project's `.pi/sol-pi.json`. If you accept it, save your trust in the project.",
        "If not, remove the file or start Pi with `--no-approve`.",
    ),
    confirm=_CHECK,
)
CONFIG_RESTART_REQUIRED = Reason(
    code="CONFIG_RESTART_REQUIRED",
    severity="warning",
    title="A running Pi is older than its config",
    meaning="SoL-Pi reads its config once, when a session starts. The file has changed since "
    "this Pi began.",
    impact="That Pi may still run with the old settings.",
    detection="Inferred from the start time of the process and the time of the file. A "
    "`/reload` or a new session in that process cannot be seen from outside.",
    steps=(_RELOAD,),
    confirm="solpi-doctor doctor --static",
)
MECHANISM_DISABLED = Reason(
    code="MECHANISM_DISABLED",
    severity="error",
    title="A mechanism is off, and all were required",
    meaning="`--require-all-enabled` was given, and the config does not set this mechanism's "
    "key to true. A key that is left out is false.",
    impact="That mechanism does nothing.",
    detection="From the effective config, only under `--require-all-enabled`.",
    steps=(
        "Set the key to true. The reducer sends build logs to its provider, so choose that first.",
        "If it is off on purpose, leave out `--require-all-enabled`.",
    ),
    confirm="solpi-doctor check-config --require-all-enabled",
)
