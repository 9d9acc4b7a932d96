"""Streaming the JSON lines of a session log or a ledger."""

import codecs
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from pydantic_core import from_json

from solpi_doctor.system.files import open_regular
from solpi_doctor.system.json_text import parse_json
from solpi_doctor.system.limits import MIB, SESSION_LINE_BYTES, TooLargeError
from solpi_doctor.system.model import Frozen

Entry = dict[str, Any]

_LISTED_LINES = 20
_BUFFER_BYTES = 256 * 1024


class SkippedLines(Frozen):
    count: int = 0
    first: tuple[int, ...] = ()


class LogDamage(Frozen):
    """What could not be read. A torn last line is not counted as malformed: a running Pi may be
    in the middle of writing it."""

    path: str
    unreadable: str | None = None
    malformed: SkippedLines = SkippedLines()
    too_long: SkippedLines = SkippedLines()
    too_deep: SkippedLines = SkippedLines()
    torn_line: int | None = None

    @property
    def is_clean(self) -> bool:
        return self == LogDamage(path=self.path)

    @property
    def has_gaps(self) -> bool:
        skipped = (self.malformed, self.too_long, self.too_deep)
        return self.unreadable is not None or any(lines.count for lines in skipped)


class JsonLines:
    """Iterate for `(line number, object)`; then `damage()` tells what was skipped. Never raises.

    A line for which `wanted` is false is not parsed, so damage in it goes unseen.
    """

    def __init__(
        self,
        path: str,
        *,
        wanted: Callable[[bytes], object] | None = None,
        opener: Callable[[str], BinaryIO] = open_regular,
    ) -> None:
        self.path = path
        self._wanted = wanted
        self._opener = opener
        self._unreadable: str | None = None
        self._torn_line: int | None = None
        self._counts = {"malformed": 0, "too_long": 0, "too_deep": 0}
        self._first: dict[str, list[int]] = {cause: [] for cause in self._counts}

    def __iter__(self) -> Iterator[tuple[int, Entry]]:
        try:
            with self._opener(self.path) as opened, _with_large_buffer(opened) as stream:
                _refuse_wide_text(stream)
                for number, line in enumerate(_lines(stream), 1):
                    if line is None:
                        self._skip("too_long", number)
                    elif self._wanted is None or self._wanted(line):
                        try:
                            yield number, parse_entry(line)
                        except TooLargeError:
                            self._skip("too_deep", number)
                        except ValueError:
                            self._note_unparsed(number, line)
        except OSError as error:
            self._unreadable = error.strerror or str(error)

    def damage(self) -> LogDamage:
        skipped = {
            cause: SkippedLines(count=count, first=tuple(self._first[cause]))
            for cause, count in self._counts.items()
        }
        return LogDamage(
            path=self.path, unreadable=self._unreadable, torn_line=self._torn_line, **skipped
        )

    def _note_unparsed(self, number: int, line: bytes) -> None:
        if not line.removeprefix(codecs.BOM_UTF8).strip():
            return
        if line.endswith(b"\n"):
            self._skip("malformed", number)
        else:
            self._torn_line = number

    def _skip(self, cause: str, number: int) -> None:
        self._counts[cause] += 1
        if self._counts[cause] <= _LISTED_LINES:
            self._first[cause].append(number)


def parse_entry(line: bytes) -> Entry:
    """Raises ValueError for anything but a JSON object, and TooLargeError for deep nesting."""
    try:
        entry = from_json(line, allow_inf_nan=False, cache_strings=False)
    except ValueError:
        # The quick parser refuses some lines that Node reads, such as those with a lone surrogate.
        entry = parse_json(line.removeprefix(codecs.BOM_UTF8).decode(errors="replace"))
    if not isinstance(entry, dict):
        raise ValueError("not a JSON object")
    return entry


def _with_large_buffer(opened: BinaryIO) -> BinaryIO:
    return open(opened.fileno(), "rb", buffering=_BUFFER_BYTES, closefd=False)


def _refuse_wide_text(stream: BinaryIO) -> None:
    """PowerShell's `>` and Notepad's "Unicode" save text so."""
    if stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise OSError("it is saved as UTF-16, and Pi writes UTF-8")
    stream.seek(0)


def _lines(stream: BinaryIO) -> Iterator[bytes | None]:
    """Each line with its LF, or None for one past the limit, which is measured and never held."""
    while line := stream.readline(MIB):
        if len(line) < MIB or line.endswith(b"\n"):
            yield line
            continue
        start = stream.tell() - len(line)
        _pass_line(stream)
        length = stream.tell() - start
        if length > SESSION_LINE_BYTES:
            yield None
        else:
            stream.seek(start)
            yield stream.read(length)


def _pass_line(stream: BinaryIO) -> None:
    while chunk := stream.read(MIB):
        if (end := chunk.find(b"\n")) >= 0:
            stream.seek(end + 1 - len(chunk), os.SEEK_CUR)
            return
        if chunk.endswith(b"\0") and hasattr(os, "SEEK_DATA"):
            _pass_hole(stream)


def _pass_hole(stream: BinaryIO) -> None:
    """Jump over the gigabytes of zeros that a sparse file can hold."""
    position = stream.tell()
    target = stream.seek(0, os.SEEK_END)
    # It fails when the hole runs to the end of the file.
    with suppress(OSError):
        target = stream.seek(position, os.SEEK_DATA)
    stream.seek(target)
