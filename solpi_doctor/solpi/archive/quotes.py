"""Finding a receipt's quotes in its archive while the archive streams."""

import re
from collections.abc import Iterable

from solpi_doctor.solpi.observation import text_sha256, utf8
from solpi_doctor.solpi.receipt import Quote

# JavaScript searches by UTF-16 unit, so a true quote can begin or end in the middle of an emoji.
_HALF_CHARACTER = re.compile(r"\A[\udc00-\udfff]|[\ud800-\udbff]\Z")


class QuoteFinder:
    def __init__(self, quotes: Iterable[Quote]) -> None:
        self._sought = {_needle(quote) for quote in quotes}
        self._overlap = max(map(len, self._sought), default=0)
        self._first_lines: dict[bytes, int] = {}
        self._window = b""
        self._line = 1

    def __call__(self, chunk: bytes) -> None:
        if not self._sought:
            return
        passed = max(0, len(self._window) - self._overlap)
        self._line += self._window.count(b"\n", 0, passed)
        self._window = self._window[passed:] + chunk
        for needle in tuple(self._sought):
            if (start := self._window.find(needle)) >= 0:
                self._first_lines[needle] = self._line + self._window.count(b"\n", 0, start)
                self._sought.remove(needle)

    def confirms(self, quote: Quote) -> bool:
        """Whether the quote has its stated hash and first occurs at its stated line."""
        line = self._first_lines.get(_needle(quote))
        if line is None or not quote.text or text_sha256(quote.text) != quote.sha256:
            return False
        # Without its half character, the rest of a quote may also occur earlier.
        return line <= quote.line if _HALF_CHARACTER.search(quote.text) else line == quote.line


def _needle(quote: Quote) -> bytes:
    return utf8(_HALF_CHARACTER.sub("", quote.text))
