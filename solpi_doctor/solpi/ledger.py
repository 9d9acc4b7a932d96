"""ObservationPack's ledger: a row for each observation in each request, and for each recall."""

import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from solpi_doctor.pi.entry_fields import count_at
from solpi_doctor.pi.session_log import Entry, JsonLines, LogDamage
from solpi_doctor.solpi.storage import LEDGER, OBSERVATION_ID, Place
from solpi_doctor.system.nofollow import LinkError

# A whole row as upstream writes it. The groups hold all that it says about the object.
_SEND_ROW = re.compile(
    rb'\{"timestamp":"[\w:.-]*+","event":"(full|placeholder)","id":"(\w++)","request":[1-9]\d*+,'
    rb'(?:"sendNumber":[1-9]\d*+,)?+"tool":"[\w.-]*+",("originalBytes":\d++,"originalLines":\d++),'
    rb'"originalTokens":[1-9]\d*+,(?:"contentHash":"(\w++)"|"placeholderBytes":[1-9]\d*+,'
    rb'"placeholderTokens":[1-9]\d*+,"removedTokens":[1-9]\d*+)\}\n'
)


class LedgerRow(NamedTuple):
    """`event` is `full`, `placeholder`, `recall`, or one that a later release added."""

    line: int
    event: str
    id: str
    fields: Entry

    def number(self, key: str) -> int:
        """A count from the row, or 0 if it has no such count."""
        return count_at(self.fields, key)


class Ledger:
    """Iterate for the rows that name an observation; then see `exists`, `link` and `damage()`.

    Without `repeats`, a row that says nothing new about its object may be left out.
    """

    def __init__(self, root: Place, *, repeats: bool = True) -> None:
        self.exists = True
        self.link: str | None = None
        self._place = root.below(*LEDGER)
        self.path = self._place.path
        self._seen: set[tuple[bytes, ...]] = set()
        wanted = None if repeats else self._is_news
        self._lines = JsonLines(self.path, wanted=wanted, opener=self._open)

    def __iter__(self) -> Iterator[LedgerRow]:
        for line, fields in self._lines:
            event, object_id = fields.get("event"), fields.get("id")
            if isinstance(object_id, str) and OBSERVATION_ID.fullmatch(object_id):
                yield LedgerRow(line, event if isinstance(event, str) else "", object_id, fields)

    def damage(self) -> LogDamage:
        """A ledger appears on first use, so its absence is no damage."""
        return self._lines.damage() if self.exists else LogDamage(path=self.path)

    def _open(self, _: str) -> BinaryIO:
        try:
            return self._place.open()
        except FileNotFoundError:
            self.exists = False
            raise
        except LinkError as error:
            self.link = error.filename
            raise

    def _is_news(self, line: bytes) -> bool:
        row = _SEND_ROW.fullmatch(line)
        if row is None:
            return True
        known = len(self._seen)
        self._seen.add(row.groups())
        return len(self._seen) > known
