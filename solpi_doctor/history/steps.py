"""A session log as steps: of each entry, the little that tells whether things went right."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from solpi_doctor.history.facts import EntryKind, Streak
from solpi_doctor.pi.sessions.entry_fields import (
    Fields,
    count_at,
    name_at,
    object_at,
    objects_at,
    spelled,
    string_at,
    time_of,
)
from solpi_doctor.pi.sessions.log import JsonLines, LogDamage
from solpi_doctor.pi.sessions.store import SessionFile
from solpi_doctor.pi.versions import BUILTIN_TOOLS

MOST_STEPS = 50_000

_KEPT_CHARS = 1000
_KEPT_ARGUMENTS = 8
_COPIED_AFTER_SECONDS = 60
_KINDS: dict[str, EntryKind] = {
    "user": "prompt",
    "assistant": "reply",
    "toolResult": "result",
    "custom": "custom",
    "custom_message": "custom",
    "bashExecution": "shell",
    "compaction": "compaction",
    "branch_summary": "summary",
    "system": "tools",
}
# Many tools report a failure in words, and do not throw.
_FAILURE_WORDS = re.compile(
    r"(?:\w*Error|ERROR):|Error |Failed to |(?:[\w-]+ ){1,2}(?:failed|error):"
)


class Step(Struct, eq=False):
    """`text` and `arguments` are the session's content: they must not reach a fact."""

    log: "LogSteps"
    line: int
    id: str
    parent: str
    at: str
    kind: EntryKind = "other"
    # A tool, a `customType` or a model.
    name: str = ""
    provider: str = ""
    stop: str = ""
    failed: bool = False
    text: str = ""
    # Equal for equal content.
    digest: int = 0
    # Of a reply: the id and tool of each call.
    calls: tuple[tuple[str, str], ...] = ()
    # A result's call, a compaction's first kept entry, or the entry that an edit removes.
    target: str = ""
    arguments: tuple[str, ...] = ()
    call_digest: int = 0
    tools_added: tuple[str, ...] = ()
    tools_removed: tuple[str, ...] = ()
    # All that was sent, or that a compaction began with.
    tokens: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    is_empty: bool = False
    has_image: bool = False
    is_malformed: bool = False
    by_extension: bool = False

    @property
    def is_answer(self) -> bool:
        return self.kind == "reply" and self.stop not in ("error", "aborted")


@dataclass(eq=False)
class LogSteps:
    session: SessionFile
    steps: Sequence[Step] = ()
    damage: LogDamage | None = None
    # Read from its first line, so that lines have numbers.
    has_start: bool = True
    is_whole: bool = True
    # When the file was written, if that was well after its last entry.
    copied_at: str = ""


def read_steps(session: SessionFile, skip_bytes: int = 0) -> LogSteps:
    log = LogSteps(session, has_start=not skip_bytes)
    lines = JsonLines(session.path, skip_bytes=skip_bytes)
    steps = deque(_steps(log, lines), maxlen=MOST_STEPS)
    log.steps, log.damage = list(steps), lines.damage()
    log.is_whole = log.has_start and len(steps) < MOST_STEPS
    written = changed_at(session.path)
    if seconds_between(session.updated or written, written) > _COPIED_AFTER_SECONDS:
        log.copied_at = written
    return log


def changed_at(path: str) -> str:
    with suppress(OSError, OverflowError, ValueError):
        return spelled(datetime.fromtimestamp(os.stat(path).st_mtime, UTC))
    return ""


def seconds_between(earlier: str, later: str) -> float:
    with suppress(ValueError):
        return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()
    return 0.0


def streak_of(steps: Sequence[Step]) -> Streak:
    last = steps[-1]
    return Streak(
        count=len(steps),
        first=steps[0].at,
        last=last.at,
        as_of=max(last.at, last.log.copied_at),
        log=last.log.session.path,
        line=last.line if last.log.has_start else None,
    )


def _steps(log: LogSteps, lines: JsonLines) -> Iterator[Step]:
    arguments: dict[str, Fields] = {}
    at = log.session.started or ""
    for line, entry in lines:
        kind = string_at(entry, "type")
        if kind == "session":
            continue
        at = time_of(entry) or at
        step = Step(log, line, name_at(entry, "id"), name_at(entry, "parentId"), at)
        fields = object_at(entry, "message") if kind == "message" else entry
        step.kind = _KINDS.get(string_at(fields, "role") if kind == "message" else kind, "other")
        if step.kind == "reply":
            arguments = _read_reply(step, fields)
        elif step.kind == "result":
            _read_result(step, fields, arguments)
        elif kind == "context_edit" and entry.get("replacement") is None:
            step.target = name_at(entry, "targetId")
        else:
            _read_other(step, fields)
        yield step


def _read_reply(step: Step, message: Fields) -> dict[str, Fields]:
    """Gives the arguments of its calls."""
    step.name, step.provider = name_at(message, "model"), name_at(message, "provider")
    step.stop = name_at(message, "stopReason")
    if step.stop == "error":
        step.text = string_at(message, "errorMessage")[: 2 * _KEPT_CHARS]
    usage = object_at(message, "usage")
    step.cache_read, step.cache_write = count_at(usage, "cacheRead"), count_at(usage, "cacheWrite")
    step.tokens = count_at(usage, "input") + step.cache_read + step.cache_write
    step.output = count_at(usage, "output")
    blocks = objects_at(message, "content")
    step.is_empty = not blocks and "usage" in message
    calls = [block for block in blocks if block.get("type") == "toolCall"]
    step.calls = tuple([(name_at(call, "id"), name_at(call, "name")) for call in calls])
    return {name_at(call, "id"): object_at(call, "arguments") for call in calls}


def _read_result(step: Step, message: Fields, arguments: dict[str, Fields]) -> None:
    step.name, step.target = name_at(message, "toolName"), name_at(message, "toolCallId")
    text = _read_content(step, message.get("content"))
    step.is_malformed |= not isinstance(message.get("content"), list)
    step.is_empty = message.get("content") == []
    given = arguments.get(step.target, {})
    step.call_digest = hash(str(given))
    step.failed = message.get("isError") is True or (
        step.name not in BUILTIN_TOOLS
        and len(text) < _KEPT_CHARS
        and _FAILURE_WORDS.match(text) is not None
    )
    if step.failed:
        half = _KEPT_CHARS // 2
        step.text = text if len(text) <= _KEPT_CHARS else f"{text[:half]}\n{text[-half:]}"
        texts = [value[:_KEPT_CHARS] for value in given.values() if isinstance(value, str)]
        step.arguments = tuple(texts[:_KEPT_ARGUMENTS])


def _read_other(step: Step, fields: Fields) -> None:
    if step.kind in ("prompt", "custom"):
        step.name = name_at(fields, "customType")
        step.text = _read_content(step, fields.get("content"))[:100]
    elif step.kind == "compaction":
        step.target = name_at(fields, "firstKeptEntryId")
        step.tokens = count_at(fields, "tokensBefore")
        step.by_extension = fields.get("fromHook") is True
    elif step.kind == "tools":
        step.tools_added = _names(fields.get("toolsAdded"))
        step.tools_removed = _names(fields.get("toolsRemoved"))
    elif step.kind == "shell" and fields.get("excludeFromContext"):
        step.kind = "other"


def _read_content(step: Step, content: object) -> str:
    """Gives its text."""
    text = content if isinstance(content, str) else ""
    for block in content if isinstance(content, list) else ():
        kind = block.get("type") if isinstance(block, dict) else None
        if kind == "image":
            step.has_image = True
        elif kind == "text" and isinstance(block.get("text"), str):
            text = text or block["text"]
        else:
            step.is_malformed = True
    step.digest = hash(text)
    return text


def _names(tools: Any) -> tuple[str, ...]:
    listed = tools if isinstance(tools, list) else ()
    names = (tool.get("name") if isinstance(tool, dict) else tool for tool in listed)
    return tuple(name for name in names if isinstance(name, str))
