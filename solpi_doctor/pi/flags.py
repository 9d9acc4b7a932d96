"""How the user starts Pi, and which of those flags the stage may repeat."""

import re
from collections import deque
from collections.abc import Sequence
from typing import Any

from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.secrets import scrub

_SHORT = {
    "-a": "--approve",
    "-na": "--no-approve",
    "-e": "--extension",
    "-ne": "--no-extensions",
    "-t": "--tools",
    "-xt": "--exclude-tools",
    "-nt": "--no-tools",
    "-nbt": "--no-builtin-tools",
}
_SWITCHES = ("--no-session", "--no-extensions", "--no-tools", "--no-builtin-tools", "--no-mcp")
_TOOL_LISTS = ("--tools", "--exclude-tools")
_MODEL_FLAGS = ("--provider", "--model", "--models")
_FOLDERS = ("--agent-dir", "--session-dir")
# Pi takes the next word after these whatever it looks like, so it must never be read as a flag.
_SKIPPED_WITH_VALUE = (
    *_MODEL_FLAGS, "--api-key", "--system-prompt", "--append-system-prompt", "--name", "-n",
    "--session", "--session-id", "--fork", "--thinking", "--export", "--skill",
    "--prompt-template", "--theme",
)  # fmt: skip
_PIS_OTHER_FLAGS = (
    "--mode", "--print", "--continue", "--resume", "--verbose", "--offline", "--use-theme",
    "--tui-mode", "--no-skills", "--no-themes", "--no-prompt-templates", "--no-context-files",
    "--list-models", "--help", "--version",
)  # fmt: skip


class PiFlags(Frozen):
    switches: tuple[str, ...] = ()
    approve: bool | None = None
    tools: tuple[str, ...] | None = None
    exclude_tools: tuple[str, ...] | None = None
    agent_dir: str | None = None
    session_dir: str | None = None
    # Never given to the staged Pi. The probe works out which model they would choose.
    provider: str | None = None
    model: str | None = None
    models: str | None = None
    # Names only: a value may be a key or a prompt.
    not_applied: tuple[str, ...] = ()

    @property
    def no_session(self) -> bool:
        return "--no-session" in self.switches

    @property
    def extension_flags(self) -> list[str]:
        """Flags that Pi does not know, so an extension gives them their meaning."""
        known = (*_SKIPPED_WITH_VALUE, *_PIS_OTHER_FLAGS)
        return [name for name in self.not_applied if name.startswith("--") and name not in known]

    def forwarded(self) -> list[str]:
        words = list(self.switches)
        if self.approve is not None:
            words.append("--approve" if self.approve else "--no-approve")
        for flag, names in zip(_TOOL_LISTS, (self.tools, self.exclude_tools), strict=True):
            if names is not None:
                words += [flag, ",".join(names)]
        return words


def parse_flags(arguments: Sequence[str]) -> tuple[PiFlags, list[str]]:
    """The flags, and apart from them the sources given with `-e`, which may hold a password."""
    words = deque(arguments)
    fields: dict[str, Any] = {}
    switches: list[str] = []
    extensions: list[str] = []
    skipped: list[str] = []
    while words and (word := words.popleft()) != "--":
        flag = _SHORT.get(word, word)
        field = flag.removeprefix("--").replace("-", "_")
        if flag in _SWITCHES:
            switches.append(flag)
        elif flag in ("--approve", "--no-approve"):
            fields["approve"] = flag == "--approve"
        elif flag == "--extension":
            extensions.append(_value_of(word, words))
        elif flag in _TOOL_LISTS:
            fields[field] = tuple(filter(None, map(str.strip, _value_of(word, words).split(","))))
        elif flag in _FOLDERS:
            fields[field] = _value_of(word, words)
        elif flag in _MODEL_FLAGS and words:
            fields[field] = scrub(words.popleft())
            skipped.append(flag)
        else:
            skipped.append(_skip(word, words))
    if words:
        skipped.append("(prompt)")
    flags = PiFlags(
        switches=tuple(dict.fromkeys(switches)), not_applied=tuple(dict.fromkeys(skipped)), **fields
    )
    return flags, extensions


def without_flag(arguments: Sequence[str], flag: str, value: str | None = None) -> list[str]:
    """`arguments` less this flag in any spelling, or less only its use with this value."""
    flag = _SHORT.get(flag, flag)
    takes_value = flag in ("--extension", *_TOOL_LISTS, *_FOLDERS, *_SKIPPED_WITH_VALUE)
    words, kept = deque(arguments), []
    while words:
        word = words.popleft()
        if _SHORT.get(word, word) != flag:
            kept.append(word)
        elif takes_value and words:
            given = words.popleft()
            if value not in (None, scrub(given)):
                kept += [word, given]
    return kept


def _value_of(flag: str, words: deque[str]) -> str:
    if not words:
        raise UsageError(f"Pi's flag {flag} needs a value.")
    return words.popleft()


def _skip(word: str, words: deque[str]) -> str:
    name = re.fullmatch(r"(--[a-z][\w-]*|-[a-z]{1,3})(=.*)?", word, re.DOTALL)
    if not name:
        return "(prompt)"
    takes_optional_value = word.startswith("--") and not name[2]
    if words and (word in _SKIPPED_WITH_VALUE or (takes_optional_value and words[0][:1] != "-")):
        words.popleft()
    return name[1]
