"""Streaming the JSON lines of a session log or a ledger."""

import codecs
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO, Generic, TypeVar

from pydantic_core import from_json

from solpi_doctor.system.files import open_regular
from solpi_doctor.system.json.text import parse_json
from solpi_doctor.system.limits import MIB, SESSION_LINE_BYTES, TooLargeError
from solpi_doctor.system.model import Frozen

Entry = dict[str, Any]
Parsed = TypeVar("Parsed")

_LF = ord("\n")
_LISTED_LINES = 20
_BUFFER_BYTES = 256 * 1024


class SkippedLines(Frozen):
    count: int = 0
    first: tuple[int, ...] = ()


class LogDamage(Frozen):
    """What could not be read. A torn last line is not counted as malformed: a running Pi may be
    in the middle of writing it. `mistyped` lines were read, but have something else for a number.
    """

    path: str
    unreadable: str | None = None
    malformed: SkippedLines = SkippedLines()
    too_long: SkippedLines = SkippedLines()
    too_deep: SkippedLines = SkippedLines()
    mistyped: SkippedLines = SkippedLines()
    torn_line: int | None = None

    @property
    def is_clean(self) -> bool:
        return self == LogDamage(path=self.path)

    @property
    def has_gaps(self) -> bool:
        skipped = (self.malformed, self.too_long, self.too_deep)
        return self.unreadable is not None or any(lines.count for lines in skipped)


class LineReader(ABC, Generic[Parsed]):
    """Iterate for `(line number, value)`; then `damage()` tells what was skipped. Never raises.

    A line for which `wanted` is false is not parsed, so damage in it goes unseen. A file that
    `is_growing` can be iterated again for its new lines, and an unfinished one is left for then.
    """

    def __init__(
        self,
        path: str,
        *,
        wanted: Callable[[bytes], object] | None = None,
        opener: Callable[[str], BinaryIO] = open_regular,
        is_growing: bool = False,
        skip_bytes: int = 0,
    ) -> None:
        self.path = path
        self._wanted = wanted
        self._opener = opener
        self._is_growing = is_growing
        self._bytes_read, self._lines_read = skip_bytes, 0
        self._unreadable: str | None = None
        self._torn_line: int | None = None
        self._counts = {"malformed": 0, "too_long": 0, "too_deep": 0, "mistyped": 0}
        self._first: dict[str, list[int]] = {cause: [] for cause in self._counts}
        self._last_mistyped = 0

    @staticmethod
    @abstractmethod
    def parse(line: bytes) -> Parsed:
        """Raises as `parse_entry` does."""

    def __iter__(self) -> Iterator[tuple[int, Parsed]]:
        self._unreadable = None
        parse, wanted, number = self.parse, self._wanted, self._lines_read
        try:
            with self._opener(self.path) as opened, _from(self._bytes_read, opened) as stream:
                for line in _lines(stream, self._is_growing):
                    number += 1
                    if line is None:
                        self._skip("too_long", number)
                    elif wanted is None or wanted(line):
                        try:
                            yield number, parse(line)
                        except TooLargeError:
                            self._skip("too_deep", number)
                        except ValueError:
                            self._note_unparsed(number, line)
                if self._is_growing:
                    self._bytes_read, self._lines_read = stream.tell(), number
        except OSError as error:
            self._unreadable = error.strerror or str(error)

    def check_number(self, line: int, value: object) -> None:
        """Note the line if this value from it, which should be a number, is something else."""
        if not isinstance(value, int | float | None) and line != self._last_mistyped:
            self._last_mistyped = line
            self._skip("mistyped", line)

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


class JsonLines(LineReader[Entry]):
    """Each line as a whole object."""

    @staticmethod
    def parse(line: bytes) -> Entry:
        return parse_entry(line)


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


def _from(offset: int, opened: BinaryIO) -> BinaryIO:
    """The file from `offset` on, with a large buffer."""
    # PowerShell's `>` and Notepad's "Unicode" save text so.
    if os.read(opened.fileno(), 2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise OSError("it is saved as UTF-16, and Pi writes UTF-8")
    os.lseek(opened.fileno(), offset, os.SEEK_SET)
    return open(opened.fileno(), "rb", buffering=_BUFFER_BYTES, closefd=False)


def _lines(stream: BinaryIO, is_growing: bool) -> Iterator[bytes | None]:
    """Each line with its LF, or None for one past the limit, which is measured and never held."""
    while line := stream.readline(MIB):
        if line[-1] == _LF:
            yield line
            continue
        start = stream.tell() - len(line)
        is_finished = _pass_line(stream)
        length = stream.tell() - start
        if is_growing and not is_finished:
            stream.seek(start)
            return
        if length > SESSION_LINE_BYTES:
            yield None
        else:
            stream.seek(start)
            yield stream.read(length)


def _pass_line(stream: BinaryIO) -> bool:
    """Whether the line has its LF."""
    while chunk := stream.read(MIB):
        if (end := chunk.find(b"\n")) >= 0:
            stream.seek(end + 1 - len(chunk), os.SEEK_CUR)
            return True
        if chunk.endswith(b"\0"):
            _pass_hole(stream)
    return False


def _pass_hole(stream: BinaryIO) -> None:
    """Jump over the gigabytes of zeros that a sparse file can hold."""
    if sys.platform == "win32":
        return
    position = stream.tell()
    target = stream.seek(0, os.SEEK_END)
    # It fails when the hole runs to the end of the file.
    with suppress(OSError):
        target = stream.seek(position, os.SEEK_DATA)
    stream.seek(target)
