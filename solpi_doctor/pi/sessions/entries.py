"""The entries of a session log, decoded straight into the few fields that are needed."""

from contextlib import suppress
from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from solpi_doctor.pi.sessions.entry_fields import LONGEST_NAME, Fields, object_at
from solpi_doctor.pi.sessions.log import LineReader, parse_entry
from solpi_doctor.pi.sessions.usage import TOKEN_KEYS, TokenUsage, UsageCost

Name = Annotated[str, Meta(max_length=LONGEST_NAME)]


class ContentBlock(Struct):
    """A piece of text, a tool call, or something else."""

    type: str = ""
    text: str | None = None
    id: Name = ""
    name: Name = ""
    arguments: dict[str, Any] = {}


class LoggedMessage(Struct, rename="camel"):
    role: str = ""
    content: tuple[ContentBlock, ...] | str = ()
    # Of the model's reply.
    provider: Name = ""
    model: Name = ""
    usage: TokenUsage | None = None
    stop_reason: str = ""
    error_message: str = ""
    # Of a tool's result.
    # Whole, since an observation's id is made from it. Some providers' run to kilobytes.
    tool_call_id: str = ""
    tool_name: Name = ""
    is_error: bool = False
    details: dict[str, Any] | None = None
    nested_calls: dict[str, Any] | None = None
    # Of a system message.
    tools_added: list[Any] | None = None
    tools_removed: list[Any] | None = None
    # Of a command that the user typed after `!`.
    command: str = ""
    exit_code: int | None = None
    cancelled: bool = False

    @property
    def call_id(self) -> str:
        """As the call's own block has it."""
        return self.tool_call_id[:LONGEST_NAME]

    def blocks(self) -> tuple[ContentBlock, ...]:
        return () if isinstance(self.content, str) else self.content

    def texts(self) -> list[str]:
        return [
            block.text for block in self.blocks() if block.type == "text" and block.text is not None
        ]


class LogEntry(Struct, rename="camel"):
    """`parent_id` is None at a root of the tree, and empty where the log does not say."""

    type: str = ""
    id: Name = ""
    parent_id: Name | None = ""
    timestamp: Name = ""
    message: LoggedMessage | None = None
    custom_type: str = ""
    data: object = None
    tokens_before: object = 0
    from_hook: bool = False
    first_kept_entry_id: Name = ""
    # Of a summary, and of a request that Pi makes in the background.
    usage: TokenUsage | None = None
    provider: Name = ""
    model: Name = ""


_decode = msgspec.json.Decoder(LogEntry).decode


class LogEntries(LineReader[LogEntry]):
    """Reads every line that Node reads. A field of another type counts as absent."""

    @staticmethod
    def parse(line: bytes) -> LogEntry:
        try:
            return _decode(line)
        except (ValueError, RecursionError):
            return _entry_of(parse_entry(line))


def _entry_of(fields: Fields) -> LogEntry:
    message = dict(object_at(fields, "message"))
    if isinstance(blocks := message.get("content"), list):
        message["content"] = [_fitting(block, ContentBlock) for block in blocks]
    entry = {**_with_fitting_usage(fields)}
    entry["message"] = _fitting(_with_fitting_usage(message), LoggedMessage)
    return msgspec.convert(_fitting(entry, LogEntry), LogEntry)


def usage_in(fields: Fields) -> TokenUsage | None:
    """Of an entry that an extension wrote."""
    try:
        return msgspec.convert(fields["usage"], TokenUsage)
    except (KeyError, ValueError):
        return _entry_of({"usage": fields.get("usage")}).usage


def _with_fitting_usage(fields: Fields) -> Fields:
    if not isinstance(usage := fields.get("usage"), dict):
        return fields
    strays = (key for key in TOKEN_KEYS if not isinstance(usage.get(key), int | float | None))
    mended = {"cost": _fitting(usage.get("cost"), UsageCost), "notANumber": next(strays, None)}
    return {**fields, "usage": _fitting(usage | mended, TokenUsage)}


def _fitting(fields: object, shape: type[Struct]) -> dict[str, object]:
    """The fields that have the type which `shape` gives them. A name that is too long is cut."""
    kept: dict[str, object] = {}
    if not isinstance(fields, dict):
        return kept
    for key in _keys(shape) & fields.keys():
        value = fields[key]
        for candidate in (value, value[:LONGEST_NAME]) if isinstance(value, str) else (value,):
            with suppress(ValueError):
                msgspec.convert({key: candidate}, shape)
                kept[key] = candidate
                break
    return kept


@cache
def _keys(shape: type[Struct]) -> set[str]:
    return {field.encode_name for field in msgspec.structs.fields(shape)}
