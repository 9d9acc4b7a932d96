"""Extensions that can be told to leave a tool alone, and where each keeps that switch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ToolSwitch:
    """In `file`, under the agent folder, `section` has a key for each tool: false gives it up."""

    file: str
    section: str
    tools: frozenset[str]
    # What the extension does to a tool, as in "no longer draws write".
    verb: str


# By the package's name.
TOOL_SWITCHES = {
    "pi-tool-display": ToolSwitch(
        file="extensions/pi-tool-display/config.json",
        section="registerToolOverrides",
        tools=frozenset(("read", "grep", "find", "ls", "bash", "edit", "write")),
        verb="draws",
    ),
}
