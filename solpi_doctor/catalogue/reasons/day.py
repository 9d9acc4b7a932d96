"""Reasons that only a whole session shows: about its requests, and what it loses."""

from solpi_doctor.catalogue.finding import Reason

_DOCTOR = "solpi-doctor doctor"

REQUEST_INVALID = Reason(
    code="REQUEST_INVALID",
    severity="error",
    title="The provider would not take the request",
    meaning="Pi cannot build the request to the model, which is an error. Or the request breaks a "
    "rule that this provider is reported to have, which is a prediction and so a warning.",
    impact="One bad tool or message makes every prompt fail, usually with status 400.",
    detection="Each real request is held against the rules of the provider at its address. An "
    "unknown server has none. `preflight` holds a candidate's tools against every provider's.",
    steps=(
        "Update the extension that the finding names, or turn it off.",
        "If the extension is yours, correct the tool's name or parameters, or the hook's result.",
    ),
    confirm=_DOCTOR,
)
PROMPT_CACHE_BROKEN = Reason(
    code="PROMPT_CACHE_BROKEN",
    severity="warning",
    title="An extension breaks the prompt cache on every prompt",
    meaning="A provider charges much less for the start of a request that it has seen before. This "
    "extension changes that start, for example with the time or with notes chosen by the prompt.",
    impact="All that follows the change is paid for in full again, and answers begin later. It is "
    "info when only the latest turns follow it.",
    detection="Over three prompts, a minute apart for hooks, each request is compared with the one "
    "before. A compaction, a placeholder of SoL-Pi's and a change that happens once do not count. "
    "Poor cache hits in recent logs are added to the finding, or reported alone as inferred.",
    steps=(
        "Turn off the changing part in the extension's own settings, or turn the extension off.",
        "If the extension is yours, return what changes as a `message` from `before_agent_start`.",
    ),
    confirm=_DOCTOR,
)
EXTENSION_OVERWRITTEN = Reason(
    code="EXTENSION_OVERWRITTEN",
    severity="warning",
    title="One extension discards another's editor, footer, header or hook result",
    meaning="Pi has one editor, footer and header, one system prompt and one summary for each "
    "compaction. It keeps the last that an extension gives, and says nothing.",
    impact="The earlier extension's work is not shown or not sent.",
    detection="The live probe sees who sets each, and whether the later one built on the earlier.",
    steps=(
        "Turn off the extension that you need less, or that feature in its own settings.",
        "If the later one is yours, wrap `ctx.ui.getEditorComponent()`, add to "
        "`event.systemPrompt`, or return nothing where you have nothing to change.",
    ),
    confirm=_DOCTOR,
)
RESOURCE_NOT_LOADED = Reason(
    code="RESOURCE_NOT_LOADED",
    severity="warning",
    title="A skill, prompt, theme, key binding, command or listed path is not used",
    meaning="It is on disk or listed in your settings, and Pi does not use it. It is info when a "
    "project's own skill, prompt or theme takes the place of yours.",
    impact="The model is not told of the skill, or the command, theme or key does nothing.",
    detection="Pi's own diagnostics are passed on, and what it loaded is held against what is "
    "listed or lies in its folders. The logs show a slash command that went to the model as text, "
    "twice or as the latest prompt.",
    steps=("Correct or delete the file or the entry that the finding names.",),
    confirm=_DOCTOR,
)
MCP_SERVER_FAILED = Reason(
    code="MCP_SERVER_FAILED",
    severity="warning",
    title="An MCP server does not start",
    meaning="Its entry in `mcp.json` is invalid, its program is missing, or it fails the "
    "handshake. That last is info when the server may only have lacked the network or a key.",
    impact="The model has none of its tools.",
    detection="Pi reads the entries, and starts local servers where the kernel confines them. A "
    "remote server is never contacted.",
    steps=('Correct the entry, install its program, or give it `"enabled": false`.',),
    confirm="pi mcp list",
)
