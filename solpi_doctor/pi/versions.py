"""What is known about Pi's releases. This is the file to change when Pi moves on."""

from packaging.version import InvalidVersion, Version

PI_PACKAGE = "@earendil-works/pi-coding-agent"
RETIRED_PACKAGE = "@mariozechner/pi-coding-agent"
OH_MY_PI_SCOPE = "@oh-my-pi/"

NODE_FLOOR = "22.19.0"
PI_FLOOR = "0.84.2"
TESTED_UPSTREAM = ("0.84.2", "0.85.1", "1.0.4", "1.3.0")

# The first release with each behaviour that cannot be asked of a running Pi.
ACCEPTS_BOM = "0.84.3"
BASH_RETURNS_ERRORS = "0.99.0"
CACHES_EACH_GIT_REF = "0.99.0"
CHECKS_COMPACTION_SETTINGS = "0.86.0"
HAS_BUILTIN_EXTENSIONS = "0.99.0"
HAS_MCP = "0.99.0"
# `+x` in the defaultTools setting, and later in --tools.
HAS_TOOL_MODIFIERS = "0.99.0"
HAS_TOOL_FLAG_MODIFIERS = "1.1.0"
HAS_TOOL_PATTERNS = "1.0.4"
HONOURS_SAVED_DISTRUST = "1.5.0"
NORMALISES_TRUST_KEYS = "1.5.0"
PROVIDER_FLAG_NEEDS_MODEL = "1.0.0"
RECORDS_CRASHES = "0.86.0"

BUILTIN_TOOLS = ("read", "bash", "edit", "write", "grep", "find", "ls")

# Events that Pi no longer raises, with what took their place, and those that its floor lacks.
REPLACED_EVENTS = {"session_switch": "session_start", "session_fork": "session_start"}
LATER_EVENTS = (
    *("agent_before_settle", "cache_warming_decision", "context_with_system", "ui_prompt_end"),
    *("mcp_servers_change", "provider_stream_event", "session_compact_failed", "ui_prompt_start"),
)

# Providers whose models, or whose credentials, an offline Pi in a scratch home cannot see.
ONLINE_CATALOGUES = ("radius", "llama.cpp")
CLOUD_CREDENTIALS = ("amazon-bedrock", "google-vertex")


def at_least(version: str | None, floor: str) -> bool:
    """Compare release numbers only. A version that is unknown is taken to be recent."""
    try:
        return Version((version or "").split("-")[0]) >= Version(floor)
    except InvalidVersion:
        return True
