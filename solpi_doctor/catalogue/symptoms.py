"""What people say when something is wrong, and the codes behind each complaint."""

from dataclasses import dataclass

_NOT = (
    r"n't\b|\b(?:not|never|no|nothing|cannot|(?:do|does|did|is|was|wo|ca)nt"
    r"|ignor\w+|lost|missing|skip\w*|silent\w*)\b"
)
_BROKEN = rf"{_NOT}|\b(?:fail\w*|brok\w+|error\w*|crash\w*|stopped|dropped|vanish\w*)\b"
_COMMAND = r"then.?run|\b(?:fus\w+|(?<!self.)tests?|validation|lint\w*|command|build)\b"
_HANGS = (
    r"\b(?:hang(?:s|ing)?|hung|freez\w+|frozen?|stuck|stall\w*|forever|unresponsive)\b"
    r"|\btime[sd]? ?out|(?:n't|not|never) (?:respond|finish)"
)
_LOGS = r"\b(?:logs?|outputs?)\b"
_PI = r"(?<!sol.)\bpi\b"
_GATE = r"self.?test|\b(?:preflight|gate|trials?)\b"
_NO_EFFECT = (
    r"\b(?:produc\w+|sav\w+|does|did|do|doing|shows?) nothing|\bnothing (?:\w+ )?(?:happen|chang)"
    r"|\bno (?:output|effect|results?|savings?|difference|change|receipts?|evidence)\b"
    r"|(?:n't|not|[sd]nt) (?:\w+ ){0,2}(?:do|doing|change) anything"
)
_SOLPI = r"sol.?pi|\b(?:mechanisms?|extension|everything|anything)\b|^it\b"


@dataclass(frozen=True, kw_only=True)
class Symptom:
    """A complaint fits when every one of `cues` is found in it. `codes` are the likeliest first."""

    title: str
    cues: tuple[str, ...]
    codes: str = ""
    advice: tuple[str, ...] = ()


# The narrower symptom stands before the wider one.
SYMPTOMS = (
    Symptom(
        title="How to pause, roll back and turn on again",
        cues=(
            r"\b(?:pause|roll ?back|downgrade|uninstall|re-?enable|disable)\b"
            r"|\b(?:turn|switch) (?:\S+ ){0,3}(?:off|(?:back )?on again|back on)\b",
        ),
        advice=(
            "Find the file that counts: `solpi-doctor check-config`.",
            "To pause a mechanism, set its key to false there and type `/reload` in Pi. Archives "
            "and sessions stay as they are.",
            "To roll back, note the present source from `solpi-doctor doctor`, check the older "
            "checkout with `solpi-doctor preflight DIR`, then `pi remove` the one and "
            "`pi install` the other. Keep the session folder: the reducer's archives are the only "
            "copy of their logs.",
            "To turn it on again, set the key to true, type `/reload`, and prove it with "
            "`solpi-doctor selftest`.",
        ),
    ),
    Symptom(
        title="The selftest or preflight is incomplete",
        cues=(
            _GATE,
            r"incomplete|\bskip|\bnothing\b|\bno errors?\b"
            r"|(?:n't|not|never|[sd]nt) (?:\w+ )?(?:run|ran|tried|finish|complete)",
        ),
        codes="GATE_INCOMPLETE SELFTEST_FAILED",
    ),
    Symptom(
        title="The selftest or preflight fails",
        cues=(_GATE, rf"{_BROKEN}|\b(?:red|exits?)\b"),
        codes="SELFTEST_FAILED GATE_INCOMPLETE",
    ),
    Symptom(
        title="A failed command was reported as a success",
        cues=(r"\b(?:fail\w*|red|broken|non.?zero)\b", r"\b(?:succe\w+|pass\w*|green|ok)\b"),
        codes="THEN_RUN_FALSE_SUCCESS",
    ),
    Symptom(
        title="It ran twice",
        cues=(r"\b(?:twice|two (?:times|copies)|doubled?|duplicate[sd]?)\b",),
        codes="SOLPI_DUPLICATE_INSTALL THEN_RUN_FALSE_SUCCESS THEN_RUN_ARGUMENT_LOST",
        advice=(
            "Doubled ledger rows and plan entries mean two copies of SoL-Pi. A command that ran "
            "twice was asked for twice: `solpi-doctor trace` shows what the model saw between.",
        ),
    ),
    Symptom(
        title="then_run used the wrong shell or machine, or got past a guard",
        cues=(_COMMAND, r"shell|\b(?:locally|ssh|remote|container|sandbox|guard|permission)"),
        codes="THEN_RUN_SHELL_MISMATCH EXECUTION_BACKEND_UNSUPPORTED THEN_RUN_BYPASSES_GUARD",
    ),
    Symptom(
        title="A then_run command timed out",
        cues=(_COMMAND, _HANGS),
        codes="VALIDATION_TIMEOUT",
    ),
    Symptom(
        title="Pi hangs",
        cues=(rf"{_PI}|^it\b|\b(?:start\w*|launch\w*|doctor)\b|^\w+$", _HANGS),
        codes="PI_START_TIMEOUT VALIDATION_TIMEOUT OCC_NOT_RESUMED",
    ),
    Symptom(
        title="Pi, Node or npm is not found",
        cues=(
            rf"(?:{_PI}|\bnode|\bnpm) (?:command )?(?:is |was )?(?:not found|missing|not on)"
            rf"|(?:n't|not|cant) find (?:the )?(?:{_PI}|node|npm)\b",
        ),
        codes="PI_NOT_FOUND NODE_NOT_FOUND NPM_NOT_FOUND",
    ),
    Symptom(
        title="Node is too old",
        cues=(
            r"\bnode\b|ebadengine",
            r"\b(?:old|version|unsupported|ebadengine|v?(?:1\d|2[01]))\b",
        ),
        codes="NODE_TOO_OLD",
    ),
    Symptom(
        title="Nothing happens after the install",
        cues=(r"\binstall|\bset(?:ting)? ?up\b", _NO_EFFECT),
        codes="CONFIG_NOT_FOUND CONFIG_MISPLACED CONFIG_RESTART_REQUIRED CONFIG_PROJECT_IGNORED "
        "SOLPI_NOT_INSTALLED",
        advice=("`pi install` turns nothing on: that takes a sol-pi.json.",),
    ),
    Symptom(
        title="Token usage did not go down",
        cues=(
            r"\b(?:tokens?|costs?|bills?|usage|spend\w*|money|cheaper|savings?)\b",
            rf"{_NOT}|\b(?:same|still|high\w*|up|more|unchanged)\b",
        ),
        codes="CONFIG_NOT_FOUND REDUCER_ROUTE_UNAVAILABLE OCC_NO_BOUNDARY THEN_RUN_NOT_REQUESTED "
        "SOURCE_UNDER_MIN_BYTES NO_SESSION",
        advice=(
            "A mechanism saves only when it is on and its occasion comes, which is rare in a short "
            "session. `solpi-doctor status` says what each saw.",
        ),
    ),
    Symptom(
        title="The config seems ignored",
        cues=(r"config|\bsettings?\b|sol-pi\.json", rf"{_BROKEN}|\b(?:still|invalid|wrong)\b"),
        codes="CONFIG_PROJECT_IGNORED CONFIG_GLOBAL_OVERRIDDEN CONFIG_RESTART_REQUIRED "
        "CONFIG_MISPLACED CONFIG_UNKNOWN_KEY CONFIG_INVALID_JSON CONFIG_NOT_FOUND "
        "PI_SETTINGS_INVALID",
        advice=("SoL-Pi reads one file, when a session starts. One fault in it turns all off.",),
    ),
    Symptom(
        title="The reducer's call fails or times out",
        cues=(r"\breducer\b", rf"{_HANGS}|\bcalls? fail"),
        codes="REDUCER_CALL_FAILED REDUCER_ROUTE_UNAVAILABLE",
    ),
    Symptom(
        title="An extension fails to load",
        cues=(r"\bextensions?\b", r"\bfail\w* (?:to load|loading)"),
        codes="EXTENSION_LOAD_FAILED DEPENDENCY_MISSING PI_API_MISSING TOOL_CONFLICT",
    ),
    Symptom(
        title="Logs are not reduced",
        cues=(
            rf"reduc|receipt|{_LOGS}.*\b(?:short\w+|summar\w+|trim\w*|condens\w+|shr[iau]nk\w*)"
            r"|\blogs?\b.*\b(?:long|huge|full)\b",
            rf"{_BROKEN}|\b(?:still|too)\b",
        ),
        codes="REDUCER_ROUTE_UNAVAILABLE REDUCER_COMMAND_NOT_LISTED SOURCE_UNDER_MIN_BYTES "
        "REMOTE_REDUCTION_NOT_ALLOWED REDUCER_CALL_FAILED REDUCER_RECEIPT_REJECTED",
    ),
    Symptom(
        title="then_run did not run",
        cues=(_COMMAND, _NOT),
        codes="THEN_RUN_ARGUMENT_LOST FUSION_TOOL_SHADOWED THEN_RUN_NOT_REQUESTED "
        "FUSION_TOOL_INACTIVE MUTATION_FAILED THEN_RUN_SKIPPED",
        advice=("An edit tool that is not SoL-Pi's takes `then_run`, drops it and succeeds.",),
    ),
    Symptom(
        title="A then_run command failed",
        cues=(r"then.?run|\bfus\w+", _BROKEN),
        codes="VALIDATION_FAILED VALIDATION_TIMEOUT THEN_RUN_SHELL_MISMATCH MUTATION_FAILED",
    ),
    Symptom(
        title="The wrong tool was picked",
        cues=(
            r"\b(?:tools?|edit|write)\b",
            r"\b(?:wrong|other|another|instead|conflict\w*|overrid\w+|shadow\w*|replaced|gone)\b",
        ),
        codes="FUSION_TOOL_SHADOWED THEN_RUN_OTHER_TOOL TOOL_TAKEN_BY_SOLPI TOOL_VIA_CODEMODE "
        "TOOL_CONFLICT",
        advice=("The earlier extension in load order owns a name: see `solpi-doctor graph`.",),
    ),
    Symptom(
        title="The run stopped early",
        cues=(
            r"\b(?:stop(?:s|ped)?|ends?|ended|halt\w*|abort\w*|quits?|resumed?|continued?)\b",
            r"\b(?:early|mid\w*|half\w*|run|task|agent|plan|step|compact\w*|occ)\b",
        ),
        codes="OCC_NOT_RESUMED CONTEXT_MANAGER_CONFLICT EXTENSION_RUNTIME_ERROR",
        advice=("OCC stops a run in order to compact. The history is intact: tell Pi to go on.",),
    ),
    Symptom(
        title="Archived output cannot be recalled, or is wrong",
        cues=(
            r"recall|\b(?:observations?|archives?|objects?|placeholders?|sidecars?)\b",
            rf"{_BROKEN}|\b(?:wrong|corrupt\w*|damaged|truncated|mismatch\w*|gone)\b",
        ),
        codes="RECALL_UNAVAILABLE HASH_MISMATCH SYMLINK_NOT_ALLOWED NO_SESSION",
    ),
    Symptom(
        title="Logs go somewhere unexpected",
        cues=(
            r"\b(?:logs?|data|output|reducer)\b",
            r"\b(?:sen[dt]\w*|leak\w*|upload\w*|privacy|go(?:es|ing)?(?! down))\b",
        ),
        codes="REDUCER_SENDS_LOGS CONFIG_TRUSTED_IMPLICITLY",
    ),
    Symptom(
        title="The context is never compacted",
        cues=(
            r"compact|\bocc\b|update.plan|\bcontext\b",
            rf"{_BROKEN}|\b(?:grow\w*|fill\w*|full|overflow\w*)\b",
        ),
        codes="OCC_NO_BOUNDARY OCC_SKIPPED OCC_TOOL_UNAVAILABLE CONTEXT_MANAGER_CONFLICT",
    ),
    Symptom(
        title="Large outputs are not packed",
        cues=(r"observation.?pack|\bpack(?:s|ed|ing)?\b|large output", _BROKEN),
        codes="NO_SESSION CONTEXT_MANAGER_CONFLICT HASH_MISMATCH CONFIG_NOT_FOUND",
        advice=(
            "Only a successful result of over 10,240 bytes is packed, from its third request.",
        ),
    ),
    Symptom(
        title="Pi does not start",
        cues=(
            _PI,
            r"(?:n't|not|never|no longer|fails? to|[sod]nt) (?:even )?(?:start|launch|open)"
            r"|\b(?:crash\w*|exits?|dies)\b",
        ),
        codes="NODE_TOO_OLD EXTENSION_LOAD_FAILED TOOL_CONFLICT PI_SETTINGS_INVALID "
        "PI_START_TIMEOUT PI_START_FAILED",
    ),
    Symptom(
        title="It broke after an update",
        cues=(r"\b(?:updat(?:ed?|ing)|upgrad\w+)\b(?!.plan)", _BROKEN),
        codes="PI_API_MISSING EXTENSION_LOAD_FAILED PI_VERSION_UNTESTED PI_PACKAGES_MIXED "
        "NODE_TOO_OLD",
    ),
    Symptom(
        title="It started and produced nothing",
        cues=(_NO_EFFECT,),
        codes="CONFIG_NOT_FOUND THEN_RUN_NOT_REQUESTED SOURCE_UNDER_MIN_BYTES "
        "REDUCER_ROUTE_UNAVAILABLE OCC_NO_BOUNDARY NO_SESSION",
        advice=(
            "Each mechanism waits for its occasion. `solpi-doctor status` says what each saw.",
        ),
    ),
    Symptom(
        title="The mechanism never started",
        cues=(
            rf"{_SOLPI}|\bnever (?:start|load|ran)",
            r"(?:n't|not|never|[sdo]nt|nothing) (?:\w+ )?"
            r"(?:start|load|work|run|ran|activ|enabl|instal)"
            r"|\b(?:is|are|stays?) (?:still |all )?(?:off|disabled|inactive)\b",
        ),
        codes="CONFIG_NOT_FOUND SOLPI_NOT_INSTALLED CONFIG_UNKNOWN_KEY CONFIG_INVALID_JSON "
        "CONFIG_PROJECT_IGNORED CONFIG_RESTART_REQUIRED PI_SETTINGS_INVALID PACKAGE_MISSING",
        advice=("Every mechanism is off until a valid sol-pi.json turns it on.",),
    ),
)
