"""What a tool call's arguments say, before their content is dropped."""

import re
import sys

from solpi_doctor.pi.sessions.entry_fields import Fields, object_at, string_at
from solpi_doctor.solpi.activity.event import LoggedCall, Position
from solpi_doctor.solpi.config.rules import JS_SPACE
from solpi_doctor.solpi.storage import OBSERVATION_ID

FUSED_TOOLS = ("edit", "write")

# The reducer's list of build and test commands.
_LISTED_COMMANDS = (
    *("pytest", "ctest", "ninja", "make", "cargo", "lean", "coq"),
    "(?:npm|pnpm|yarn|go|bazel) test",
    "(?:lake|zig) build",
    "cmake --build",
    "python3? -m (?:unittest|py_compile)",
)
_LISTED = re.compile(
    rf"[;&|(){JS_SPACE}]"
    rf"(?i:{'|'.join(_LISTED_COMMANDS).replace(' ', f'[{JS_SPACE}]+')})"
    rf"(?![^{JS_SPACE}])",
    re.ASCII,
)
_CHANGING_NAME = re.compile("edit|write|patch|replace|insert|create_?file", re.IGNORECASE)
_FILE_ARGUMENT = re.compile("path|file|patch|diff|edits", re.IGNORECASE)


def is_listed(command: str) -> bool:
    """Whether the reducer takes this command."""
    return _LISTED.search(f" {command}") is not None


def command_key(command: str) -> int | None:
    """Equal for equal commands, within this process."""
    bare = command.strip()
    return hash(bare) if bare else None


def read_call(at: Position, call_id: str, tool: str, arguments: Fields) -> LoggedCall:
    call = LoggedCall(at, call_id, sys.intern(tool))
    command = ""
    if tool == "bash":
        command = string_at(arguments, "command")
    elif tool in FUSED_TOOLS:
        call.has_then_run = arguments.get("then_run") is not None
        # A bare string is invalid, yet it says which command was meant.
        command = string_at(object_at(arguments, "then_run"), "command")
        command = command or string_at(arguments, "then_run")
        if "then_run:" in (path := string_at(arguments, "path")):
            call.deceptive_path = path
    elif tool == "obs_recall":
        wanted = string_at(arguments, "id")
        call.object = wanted if OBSERVATION_ID.fullmatch(wanted) else None
    elif _CHANGING_NAME.search(tool):
        names_a_file = any(map(_FILE_ARGUMENT.search, arguments))
        call.changes_files = names_a_file or tool == "apply_patch"
    if command:
        call.command, call.is_listed = command_key(command), is_listed(command)
    return call
