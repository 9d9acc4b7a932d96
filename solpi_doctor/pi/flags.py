"""How the user starts Pi, and which of those flags the stage may repeat."""

import re
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.secrets import REDACTED, scrub, shown_source

_SHORT = {
    "-a": "--approve",
    "-na": "--no-approve",
    "-e": "--extension",
    "-ne": "--no-extensions",
    "-t": "--tools",
    "-xt": "--exclude-tools",
    "-nt": "--no-tools",
    "-nbt": "--no-builtin-tools",
    "-ns": "--no-skills",
    "-np": "--no-prompt-templates",
    "-nc": "--no-context-files",
}
_SWITCHES = ("--no-session", "--no-extensions", "--no-tools", "--no-builtin-tools", "--no-mcp")
_TOOL_LISTS = ("--tools", "--exclude-tools")
MODEL_FLAGS = ("--provider", "--model", "--models")
_FOLDERS = ("--agent-dir", "--session-dir")
# Pi takes the next word after these two kinds whatever it looks like, so it is never a flag.
_APPLIED_WITH_VALUE = (*MODEL_FLAGS, "--thinking", "--skill", "--prompt-template", "--theme")
_SKIPPED_WITH_VALUE = (
    "--api-key", "--system-prompt", "--append-system-prompt", "--name", "-n", "--session",
    "--session-id", "--fork", "--export",
)  # fmt: skip
_APPLIED = ("--no-skills", "--no-themes", "--no-prompt-templates", "--no-context-files")
# These choose a session or a mode, or end Pi at once.
_SKIPPED = (
    "--mode", "--print", "-p", "--continue", "-c", "--resume", "-r", "--verbose", "--offline",
    "--use-theme", "--tui-mode", "--list-models", "--help", "-h", "--version", "-v",
)  # fmt: skip
_WITH_VALUE = ("--extension", *_TOOL_LISTS, *_FOLDERS, *_APPLIED_WITH_VALUE, *_SKIPPED_WITH_VALUE)
_PIS_OWN = (*_WITH_VALUE, *_SWITCHES, *_APPLIED, *_SKIPPED, "--approve", "--no-approve")
_NAME = re.compile(r"(--[a-z][\w-]*|-[a-z]{1,3})(=.*)?", re.DOTALL)


class PiFlags(Frozen):
    switches: tuple[str, ...] = ()
    approve: bool | None = None
    tools: tuple[str, ...] | None = None
    exclude_tools: tuple[str, ...] | None = None
    agent_dir: str | None = None
    session_dir: str | None = None
    provider: str | None = None
    model: str | None = None
    models: str | None = None
    # The rest that the stage applies, each with its value.
    others: tuple[tuple[str, ...], ...] = ()
    # Given to the staged Pi with no value, only so that it says whether it knows them.
    asked: tuple[str, ...] = ()
    # Names only: a value may be a key or a prompt.
    not_applied: tuple[str, ...] = ()

    @property
    def no_session(self) -> bool:
        return "--no-session" in self.switches

    @property
    def extension_flags(self) -> list[str]:
        """Those not applied that Pi does not know, so an extension gives them their meaning."""
        return [name for name in self.not_applied if name.startswith("--") and name not in _PIS_OWN]

    def forwarded(self) -> list[str]:
        return [*self.about_tools(), *(word for flag in self.others for word in flag)]

    def about_tools(self) -> list[str]:
        words = list(self.switches)
        if self.approve is not None:
            words.append("--approve" if self.approve else "--no-approve")
        for flag, names in zip(_TOOL_LISTS, (self.tools, self.exclude_tools), strict=True):
            if names is not None:
                words += [flag, ",".join(names)]
        return words


class _OtherFlag(NamedTuple):
    applied: tuple[str, ...] = ()
    asked: str = ""
    skipped: str = ""


def parse_flags(arguments: Sequence[str]) -> tuple[PiFlags, list[str]]:
    """The flags, and apart from them the sources given with `-e`, which may hold a password."""
    words = deque(arguments)
    fields: dict[str, Any] = {}
    switches: list[str] = []
    extensions: list[str] = []
    rest: list[_OtherFlag] = []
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
        else:
            if flag in MODEL_FLAGS and words:
                fields[field] = scrub(words[0])
            rest.append(_other_flag(flag, words))
    if words:
        rest.append(_OtherFlag(skipped="(prompt)"))
    flags = PiFlags(
        switches=tuple(dict.fromkeys(switches)),
        others=tuple(flag.applied for flag in rest if flag.applied),
        asked=tuple(dict.fromkeys(flag.asked for flag in rest if flag.asked)),
        not_applied=tuple(dict.fromkeys(flag.skipped for flag in rest if flag.skipped)),
        **fields,
    )
    return flags, extensions


def without_flag(arguments: Sequence[str], flag: str, value: str | None = None) -> list[str]:
    """`arguments` less this flag in any spelling, or less only its use with this value.

    A flag that ends in "=" is one of `PiFlags.asked`.
    """
    flag = _SHORT.get(flag, flag)
    words, kept = deque(arguments), []
    while words:
        word = words.popleft()
        if flag.endswith("=") and f"{word}=".startswith(flag) and not (word in _PIS_OWN and words):
            _drop_value(word, words)
        elif _SHORT.get(word, word) != flag:
            kept.append(word)
        elif flag in _WITH_VALUE and words:
            given = words.popleft()
            if value not in (None, shown_source(given)):
                kept += [word, given]
    return kept


def _value_of(flag: str, words: deque[str]) -> str:
    if not words:
        raise UsageError(f"Pi's flag {flag} needs a value.")
    return words.popleft()


def _other_flag(word: str, words: deque[str]) -> _OtherFlag:
    if word in _APPLIED_WITH_VALUE and words:
        value = scrub(words.popleft())
        return _OtherFlag(skipped=word) if REDACTED in value else _OtherFlag(applied=(word, value))
    if word in _APPLIED:
        return _OtherFlag(applied=(word,))
    if not (name := _NAME.fullmatch(word)):
        return _OtherFlag(skipped="(prompt)")
    has_value = _drop_value(word, words)
    if word in _SKIPPED or (word in _SKIPPED_WITH_VALUE and has_value):
        return _OtherFlag(skipped=word)
    if not word.startswith("--"):
        return _OtherFlag(asked="" if name[2] or word in _PIS_OWN else word, skipped=name[1])
    if has_value or name[2] or word in _WITH_VALUE:
        # A mistake, or an extension's flag, whose value may name a host to act on.
        return _OtherFlag(asked=f"{name[1]}=", skipped=name[1])
    return _OtherFlag(applied=(word,))


def _drop_value(flag: str, words: deque[str]) -> bool:
    """Whether the next word was this flag's value."""
    may_have_one = flag.startswith("--") and "=" not in flag
    if words and (flag in _SKIPPED_WITH_VALUE or (may_have_one and words[0][:1] not in ("-", "@"))):
        words.popleft()
        return True
    return False
