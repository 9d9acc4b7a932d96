"""Looking for literal text in any letter case, in bytes that may be JSON."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

# Ten times as quick as `in` or a pattern, which is what keeps `search` near grep.
from stringzilla import contains

from solpi_doctor.system.errors import UsageError

# Small enough for the lower-cased copy to stay in the processor's cache.
_CHUNK_BYTES = 128 * 1024
# No JSON writer escapes these, and lower-casing their bytes folds their case.
_PLAIN_RUN = re.compile(r"[\w .,:;!?()\[\]{}#$%*@^|~-]+", re.ASCII)
_MOST_CHARACTERS = 4
_PAST_LETTERS_WITH_CASE = 0x1F000
_MARGIN = 28
_LONGEST_SHOWN = 80
_LONGEST_SPELLING = len(r"\ud83d\ude00")


class Needle:
    """`may_be_in` is a quick test on bytes, which errs only towards yes; `search` is exact."""

    def __init__(self, text: str) -> None:
        if not text:
            raise UsageError("The text to search for cannot be empty.")
        self.search = re.compile(re.escape(text), re.IGNORECASE).search
        self._run = max(_PLAIN_RUN.findall(text), key=len, default="").lower().encode()
        characters = [_cases(character) for character in _telling_characters(text)]
        self._characters = [[case.encode() for case in cases] for cases in characters]
        codes = "|".join(case.encode("utf-16-be")[:2].hex() for case in chain(*characters))
        self._escape = re.compile(rf"\\u(?i:{codes})".encode())
        self._overlap = _LONGEST_SPELLING * len(text)

    def may_be_in(self, json: bytes) -> bool:
        return (self._has_characters(json) or self._has_escape(json)) and self._has_run(json)

    def may_be_in_file(self, descriptor: int, size: int) -> bool:
        return any(map(self.may_be_in, self._windows(descriptor, size)))

    def excerpt(self, text: str) -> str | None:
        """The first match, with a little of its own line on each side."""
        match = self.search(text)
        if match is None:
            return None
        start, end = match.start(), min(match.end(), match.start() + _LONGEST_SHOWN)
        before = text[max(0, start - _MARGIN - 1) : start].rpartition("\n")[2]
        after = text[end : end + _MARGIN + 1].partition("\n")[0]
        before = "..." + before[4:] if len(before) > _MARGIN else before.lstrip()
        after = after[:-4] + "..." if len(after) > _MARGIN else after.rstrip()
        return before + text[start:end] + after

    def excerpt_of_file(self, descriptor: int, size: int) -> str | None:
        """The same, for a file of plain UTF-8."""
        for window in self._windows(descriptor, size):
            is_likely = self._has_characters(window) and self._has_run(window)
            if is_likely and (excerpt := self.excerpt(window.decode(errors="replace"))):
                return excerpt
        return None

    def _has_characters(self, data: bytes) -> bool:
        return all(any(contains(data, case) for case in cases) for cases in self._characters)

    def _has_escape(self, json: bytes) -> bool:
        return contains(json, rb"\u") and self._escape.search(json) is not None

    def _has_run(self, data: bytes) -> bool:
        return not self._run or contains(data.lower(), self._run)

    def _windows(self, descriptor: int, size: int) -> Iterator[bytes]:
        """They overlap, so that any match lies whole in one of them, however it is escaped."""
        for start in range(0, size, _CHUNK_BYTES):
            os.lseek(descriptor, start, os.SEEK_SET)
            yield os.read(descriptor, min(size - start, _CHUNK_BYTES + self._overlap))


def _telling_characters(text: str) -> list[str]:
    """A few from outside the plain runs. U+FFFD can stand for any bytes that are not UTF-8."""
    others = set(filter(str.isprintable, _PLAIN_RUN.sub("", text))) - {"\ufffd"}
    return sorted(others)[-_MOST_CHARACTERS:]


def _cases(character: str) -> list[str]:
    """All that `search` takes for it, which can be more than two: a sigma has three."""
    if character.lower() == character.upper():
        return [character]
    return re.findall(re.escape(character), _all_letters(), re.IGNORECASE)


@cache
def _all_letters() -> str:
    return "".join(map(chr, range(_PAST_LETTERS_WITH_CASE)))
