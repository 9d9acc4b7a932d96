"""The error texts of Pi, SoL-Pi and Node, and the codes that each one means."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ErrorText:
    """`pattern` is searched in lower-case text on one line. The likeliest code comes first.

    Words that Pi or any program says too count only `with_solpi`: in a text with a sign of it.
    """

    pattern: str
    codes: str
    meaning: str
    with_solpi: bool = False


def _then_run(marker: str, ending: str) -> str:
    # The next marker or tool result belongs to another call.
    return rf"\[then_run:{marker}\](?:(?!\[then_run:|toolcallid).){{0,60000}}?command {ending}"


def _refused(path: str) -> str:
    """Node's words for a file operation that failed on this path."""
    errors = "eacces|eperm|erofs|enospc|enotdir|eexist|enoent(?=: [a-z ]+, mkdir)"
    return rf"(?:{errors}): [a-z -]+, [a-z]+ '[^']{{0,400}}?{path}"


# Causes stand before their consequences, and wrappers that only quote another error come last.
ERROR_TEXTS = (
    ErrorText(
        r"markasuncloneable|named 'globsync'|named 'enablecompilecache'|globsync is not a function",
        "NODE_TOO_OLD",
        "Pi needs a function that this Node lacks.",
    ),
    ErrorText(
        r"(?:ebadengine|unsupported engine).{0,200}(?:pi-coding-agent|sol-pi|>= ?22\.19)"
        r'|engine "node" is incompatible.{0,80}>= ?22\.19',
        "NODE_TOO_OLD",
        "The package manager says that a newer Node is needed.",
    ),
    ErrorText(
        r"env: .?node.?: no such file|\bnode: (?:command )?not found|command not found: node\b"
        r"|exec: node not found",
        "NODE_NOT_FOUND",
        "There is no node on PATH.",
    ),
    ErrorText(
        r"\bpi: (?:command )?not found|command not found: pi\b|'pi' is not recognized",
        "PI_NOT_FOUND",
        "There is no pi on PATH.",
    ),
    ErrorText(
        r"spawn(?:sync)? npm enoent|\bnpm: (?:command )?not found|command not found: npm\b",
        "NPM_NOT_FOUND",
        "There is no npm on PATH.",
    ),
    ErrorText(
        r"invalid settings file|, (?:global|project) settings\)|failed to read trust store"
        r"|invalid trust store|could not load pi shell settings",
        "PI_SETTINGS_INVALID",
        "Pi's settings.json or trust.json does not parse.",
    ),
    ErrorText(
        r"failed to (?:load|parse) models\.json|invalid models\.json|errors loading models\.json"
        r'|models\.json error:|" is required when defining custom models',
        "PI_SETTINGS_INVALID",
        "Pi cannot use models.json, and drops every provider in it.",
    ),
    ErrorText(
        r"unable to read (?:sol-pi )?config .{0,400}?: (?:eisdir|eacces|enoent|eperm|eloop|eio)\b"
        r"|preflight failed: unable to read config",
        "CONFIG_UNREADABLE",
        "SoL-Pi could not open its config.",
    ),
    ErrorText(
        r"unable to read sol-pi config|invalid json in config",
        "CONFIG_INVALID_JSON CONFIG_UNREADABLE",
        "SoL-Pi could not read its config as JSON.",
    ),
    ErrorText(
        r"unknown sol-pi config key|preflight failed: unknown key",
        "CONFIG_UNKNOWN_KEY",
        "SoL-Pi rejected a key of its config.",
    ),
    ErrorText(
        r"(?:config|preflight failed:) version must be 1",
        "CONFIG_VERSION_UNSUPPORTED",
        "SoL-Pi rejected the version of its config.",
    ),
    ErrorText(
        r"(?:sol-pi config|preflight failed:|cachewritereadratio) (?:\S+ )?must be "
        r"(?:a json object|boolean|a finite|a non-empty)",
        "CONFIG_INVALID_VALUE",
        "SoL-Pi rejected a value in its config.",
    ),
    ErrorText(
        r"preflight failed: \w+ must be true",
        "MECHANISM_DISABLED",
        "Upstream's check required a mechanism that is off.",
    ),
    ErrorText(
        r"requires a persistent pi session|persistent sol-pi runtime directory is unavailable",
        "NO_SESSION",
        "SoL-Pi has no session folder to archive in.",
    ),
    ErrorText(
        r'tool "[^" ]+" conflicts with', "TOOL_CONFLICT", "Two extensions claim one tool at load."
    ),
    ErrorText(
        r'flag "[^" ]+" conflicts with', "FLAG_CONFLICT", "Two extensions claim one flag at load."
    ),
    ErrorText(
        r"extension shortcut (?:conflict:|'[^']+' from)",
        "SHORTCUT_CONFLICT",
        "A key has two owners.",
    ),
    ErrorText(
        r"extension command '[^']+' (?:from .{1,400}? )?conflicts with",
        "COMMAND_CONFLICT",
        "An extension's slash command is taken.",
    ),
    ErrorText(
        r"custom shell path not found|no bash shell found|spawn \S*bash(?:\.exe)? e(?:noent|acces)",
        "SHELL_UNAVAILABLE",
        "Pi cannot start its shell.",
    ),
    ErrorText(
        r"is not allowed in node_options",
        "PI_ENVIRONMENT_BROKEN",
        "Node refuses the value of NODE_OPTIONS.",
    ),
    ErrorText(
        r"compiled against a different node\.js version",
        "ADDON_UNUSABLE",
        "A native addon was built for another Node.",
    ),
    ErrorText(
        _refused(r"(?:agent|\.pi)[/\\]+(?:settings|auth|trust|models)\.json"),
        "PI_SETTINGS_INVALID",
        "Pi may not read or lock one of its own files. After `sudo pi`, root may own it.",
    ),
    ErrorText(
        _refused(r"(?:agent[/\\]+sessions|\.pi(?:[/\\]+agent)?')"),
        "SESSION_DIR_UNUSABLE",
        "Pi cannot write its session folder. After `sudo pi`, root may own it.",
    ),
    ErrorText(
        _refused(r"node_modules[/\\]+@earendil-works'"),
        "PI_NOT_FOUND",
        "npm may not write its global folder, so Pi was not installed. Give npm a prefix of yours.",
    ),
    ErrorText(
        r"\[(?:skill|prompt|theme) conflicts\]|failed to load theme \"|skill path does not exist",
        "RESOURCE_NOT_LOADED",
        "Pi turned a skill, a prompt or a theme down, or warns of it.",
    ),
    ErrorText(
        r"mcp servers need attention|mcp server \"[^\"]+\" failed to connect"
        r"|mcp:? failed to connect|mcp error -3200[01]",
        "MCP_SERVER_FAILED",
        "An MCP server did not start, or did not answer.",
    ),
    ErrorText(
        r"tool_use\W+ids were found without|unexpected \W*tool_use_id|no tool (?:call|output) found"
        r"|must be followed by tool messages|must be a response to a prece+ding message",
        "SESSION_NOT_RESUMABLE REQUEST_INVALID REQUESTS_FAILING",
        "The conversation has a tool call without its result, or a result without its call.",
    ),
    ErrorText(
        r"invalid schema for (?:function|tool)|tool names must be unique|function_declarations\["
        r"|\btools(?:\.\d+\.|\[\d+\]\.)(?:custom|function|name|input_schema|parameters)"
        r"|tools\.function\.parameters|invalid 'tools': array too long",
        "REQUEST_INVALID REQUESTS_FAILING",
        "The provider refused a tool's name or parameters.",
    ),
    ErrorText(
        r"then_run-not-on-active-tools",
        "FUSION_TOOL_SHADOWED FUSION_TOOL_INACTIVE",
        "SoL-Pi found no then_run on the active edit and write.",
    ),
    ErrorText(
        r"bash-tool-absent", "EXECUTION_BACKEND_UNSUPPORTED", "There is no active bash tool."
    ),
    ErrorText(
        r"tool bash not found",
        "EXECUTION_BACKEND_UNSUPPORTED",
        "There is no active bash tool.",
        with_solpi=True,
    ),
    ErrorText(
        r"tool (?:edit|write) not found",
        "FUSION_TOOL_INACTIVE",
        "The tool is not active.",
        with_solpi=True,
    ),
    ErrorText(r"tool update_plan not found", "OCC_TOOL_UNAVAILABLE", "The tool is not active."),
    ErrorText(r"tool obs_recall not found", "RECALL_UNAVAILABLE", "The tool is not active."),
    ErrorText(
        r"content-addressed observation (?:hash|size) mismatch|reducer archive integrity failure",
        "HASH_MISMATCH",
        "SoL-Pi found an archived object changed.",
    ),
    ErrorText(
        r"\beloop:.{0,400}?(?:obs_|sol-pi)|observation directory is not a regular directory",
        "SYMLINK_NOT_ALLOWED",
        "A symbolic link was refused.",
    ),
    ErrorText(
        r"unknown observation id|observation is not a regular file"
        r"|recall output exceeded its hard limit",
        "RECALL_UNAVAILABLE",
        "obs_recall could not serve the object. The model may also have made the id up.",
    ),
    ErrorText(
        r"offset \S+ exceeds observation size",
        "RECALL_UNAVAILABLE HASH_MISMATCH",
        "The model asked past the end: its own slip, or a shortened object.",
    ),
    ErrorText(
        r"\[observationpack\] fail-open",
        "RECALL_UNAVAILABLE HASH_MISMATCH SYMLINK_NOT_ALLOWED",
        "ObservationPack could not archive an output, and sent it whole.",
    ),
    ErrorText(
        _then_run("succeeded", "exited with code (?!0)"),
        "THEN_RUN_FALSE_SUCCESS",
        "A success marker stands above a failing exit code.",
    ),
    ErrorText(
        _then_run("failed", "timed out after"), "VALIDATION_TIMEOUT", "A then_run ran out of time."
    ),
    ErrorText(
        r"the file mutation did not complete successfully",
        "MUTATION_FAILED",
        "The edit or write failed before its then_run.",
    ),
    ErrorText(
        r"target content changed after the fused mutation",
        "WORKSPACE_CHANGED_DURING_VALIDATION",
        "The file changed between the edit and its then_run.",
    ),
    ErrorText(
        r"\[then_run:skipped\](?! the file mutation| target content)",
        "THEN_RUN_SKIPPED",
        "A then_run was skipped.",
    ),
    ErrorText(
        r'validation failed for tool "(?:edit|write)"',
        "THEN_RUN_INVALID_ARGUMENTS",
        "Pi refused the arguments of an edit or write.",
        with_solpi=True,
    ),
    ErrorText(r"\[then_run:failed\]", "VALIDATION_FAILED", "A then_run command failed."),
    ErrorText(
        r"reducer-model-unavailable|reducer model is unavailable",
        "REDUCER_ROUTE_UNAVAILABLE",
        "The reducer's model is unknown to Pi, or its provider has no credentials.",
    ),
    ErrorText(
        r"(?:reducer|model-response-error)\b[^.]{0,120}(?:no api key|provider is not configured)",
        "REDUCER_ROUTE_UNAVAILABLE",
        "The reducer's provider has no credentials.",
    ),
    ErrorText(
        r"no api key (?:found|for)\b|provider is not configured",
        "MODEL_UNAVAILABLE",
        "A provider has no login: type /login in Pi, or set its key.",
    ),
    ErrorText(
        r'no models available|no models match pattern|unknown provider "'
        r'|model "[^" ]+" (?:not found|is ambiguous)',
        "MODEL_UNAVAILABLE",
        "Pi knows no such model, or has a login for none.",
    ),
    ErrorText(
        r"model-response-error|model-call-(?:timeout|exception)",
        "REDUCER_CALL_FAILED REDUCER_ROUTE_UNAVAILABLE",
        "The reducer's call failed. A missing login looks the same.",
    ),
    ErrorText(
        r"unverifiable-quote|missing-failure-evidence",
        "REDUCER_RECEIPT_REJECTED",
        "SoL-Pi turned the reducer's answer down.",
    ),
    ErrorText(
        r"\b(?:invalid-json|schema-mismatch)\b",
        "REDUCER_RECEIPT_REJECTED",
        "SoL-Pi turned the reducer's answer down.",
        with_solpi=True,
    ),
    ErrorText(r"receipt-not-smaller", "REDUCER_NO_SAVING", "The reducer saved nothing."),
    ErrorText(r"likely-secret", "REMOTE_REDUCTION_NOT_ALLOWED", "A log looked secret."),
    ErrorText(r"source-over-max-chars", "REDUCER_BUDGET_EXHAUSTED", "A log was too long."),
    ErrorText(r"source-under-min-bytes", "SOURCE_UNDER_MIN_BYTES", "A log was too short."),
    ErrorText(r"exit-state-mismatch", "REDUCER_FALLBACK_OTHER", "The reducer stood back."),
    ErrorText(
        r"nothing to compact \(session too small\)",
        "OCC_NOT_RESUMED OCC_SKIPPED",
        "Pi had nothing to compact. If OCC asked, it had already stopped the run.",
        with_solpi=True,
    ),
    ErrorText(
        r"online context compact continuation did not start",
        "EXTENSION_RUNTIME_ERROR OCC_NOT_RESUMED",
        "From Pi 0.87 on, OCC raises this although the run usually goes on.",
    ),
    ErrorText(
        r"native_not_compactable|non_positive_saving|(?:horizon|cache_ratio)_unavailable"
        r"|deferred_(?:economic|carried_debt|subsequent_margin|post_compaction_cooldown)"
        r"|sol-pi-online-context-compact-skipped",
        "OCC_SKIPPED",
        "OCC decided against a compaction.",
    ),
    ErrorText(
        r"missing public pi api|_pi(?:codingagent|agentcore|ai|tui)\d*\.\w+\)? is not a"
        r"|undefined is not an object \(evaluating '_pi(?:codingagent|agentcore|ai|tui)"
        r"|module '@earendil-works/pi-[\w/-]+' does not provide an export"
        r"|cannot find module '@earendil-works/pi-(?:coding-agent|agent-core|ai|tui)/"
        r"|cannot find module '[^']{0,400}?[/\\]pi-[a-z-]+[/\\]+dist[/\\]+\w+\.js[/\\]",
        "PI_API_MISSING PI_PACKAGES_MIXED",
        "Code uses something that this Pi does not export.",
    ),
    ErrorText(
        r"does not export a valid factory function",
        "EXTENSION_LOAD_FAILED ENTRY_POINT_INVALID",
        "An entry point exports no function.",
    ),
    ErrorText(
        r"failed to load extension: parseerror",
        "EXTENSION_LOAD_FAILED SOURCE_SYNTAX_ERROR",
        "An extension's source does not parse.",
    ),
    ErrorText(
        r"failed to load extension: cannot find module",
        "EXTENSION_LOAD_FAILED DEPENDENCY_MISSING IMPORT_UNRESOLVED",
        "An extension imports something that is not there.",
    ),
    ErrorText(r"failed to load extension", "EXTENSION_LOAD_FAILED", "An extension did not load."),
    ErrorText(
        r"err_module_not_found",
        "DEPENDENCY_MISSING",
        "Node found no such package. Upstream's check-pi-compat.mjs needs `npm install` first.",
        with_solpi=True,
    ),
    ErrorText(r"no packages installed\.", "SOLPI_NOT_INSTALLED", "`pi list` shows no package."),
    ErrorText(
        r"this operation was aborted",
        "OCC_NOT_RESUMED",
        "OCC stops a run this way to compact. That is normal if the run went on.",
        with_solpi=True,
    ),
    ErrorText(
        r"request aborted",
        "REDUCER_CALL_FAILED",
        "In the reducer's journal, this is its timeout.",
        with_solpi=True,
    ),
    ErrorText(
        r"command timed out after \S+ seconds",
        "VALIDATION_TIMEOUT",
        "A command ran out of time: a then_run, or a plain bash call.",
        with_solpi=True,
    ),
    ErrorText(
        r"command exited with code (?!0)|command aborted",
        "VALIDATION_FAILED",
        "A command failed: a then_run, or a plain bash call.",
        with_solpi=True,
    ),
    ErrorText(
        r"pi exiting due to uncaughtexception|rendered line \d+ exceeds terminal width",
        "PI_CRASHED_RECENTLY PI_CRASHED",
        "Pi crashed. It keeps a record, which `doctor` reads.",
    ),
    ErrorText(
        r"(?:(?<!returned )\berror: |errormessage\": ?\")40[0-4]:? |^40[0-4]:? (?:\{|status code)"
        r"|\bapi error \(40[0-4]\)|\b(?:invalid_request|authentication|permission)_error\b"
        r"|authentication failed for \"|oauth refresh failed|context overflow recovery failed",
        "REQUESTS_FAILING",
        "The provider refused a request or a login, which a retry does not cure.",
    ),
    ErrorText(
        r'extension error \(|"extension_error"|extension "[^"]{1,400}" error:'
        r"|this extension ctx is stale",
        "EXTENSION_RUNTIME_ERROR",
        "An extension threw after loading.",
    ),
    ErrorText(
        r"sol-pi configuration preflight failed",
        "CONFIG_INVALID_VALUE",
        "Upstream's check rejected the config; `check-config` says why.",
    ),
)
