"""Looking for literal text in any letter case, in bytes that may be JSON."""

import json
import os
import re
from collections.abc import Iterator

from solpi_doctor.system.errors import UsageError

# Small enough for the lower-cased copy to stay in the processor's cache.
_CHUNK_BYTES = 128 * 1024
# No JSON writer escapes these, and lower-casing their bytes folds their case.
_PLAIN_RUN = re.compile(r"[\w .,:;!?()\[\]{}#$%*@^|~-]+", re.ASCII)
_LEAST_USEFUL_RUN = 3
_MARGIN = 28
_LONGEST_SHOWN = 80
_LONGEST_SPELLING = len(r"\ud83d\ude00")


class Needle:
    """`may_be_in` is a quick test on bytes, which errs only towards yes; `search` is exact."""

    def __init__(self, text: str) -> None:
        if not text:
            raise UsageError("The text to search for cannot be empty.")
        self.search = re.compile(re.escape(text), re.IGNORECASE).search
        probes = _probes(text)
        self._wide = [probe for probe in probes if not probe.isascii()]
        self._narrow = [probe for probe in probes if probe.isascii()]
        self._opening = rb"\u" if all(it.startswith(rb"\u") for it in self._narrow) else b""
        self._overlap = _LONGEST_SPELLING * len(text)

    def may_be_in(self, data: bytes) -> bool:
        # One byte is found many times faster than several, and lower-casing is the slowest step.
        if self._wide and any(probe[:1] in data and probe in data for probe in self._wide):
            return True
        return self._opening in data and any(map(data.lower().__contains__, self._narrow))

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
            excerpt = self.may_be_in(window) and self.excerpt(window.decode(errors="replace"))
            if excerpt:
                return excerpt
        return None

    def _windows(self, descriptor: int, size: int) -> Iterator[bytes]:
        """They overlap, so that any match lies whole in one of them, however it is escaped."""
        for start in range(0, size, _CHUNK_BYTES):
            os.lseek(descriptor, start, os.SEEK_SET)
            yield os.read(descriptor, min(size - start, _CHUNK_BYTES + self._overlap))


def _probes(text: str) -> tuple[bytes, ...]:
    """Lower-cased bytes, one of which stands wherever the text does, escaped or not."""
    run = max(_PLAIN_RUN.findall(text), key=len, default="")
    others = _PLAIN_RUN.sub("", text)
    if len(run) >= _LEAST_USEFUL_RUN or not others:
        return (run.lower().encode(),)
    character = max(others)
    # At the end of a word, a capital sigma has a second lower case.
    capital = character.upper()
    cases = {character, character.lower(), capital, capital.lower(), f"A{capital}".lower()[1:]}
    spellings = {
        spelling.encode(errors="replace").lower()
        for case in cases
        for spelling in (case, json.dumps(case)[1:-1], f"\\u{ord(case[0]):04x}")
    }
    return tuple(spellings)
