"""ObservationPack's ledger: a row for each observation in each request, and for each recall."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from solpi_doctor.pi.sessions.entry_fields import Fields, string_at, time_of
from solpi_doctor.pi.sessions.log import JsonLines, LogDamage
from solpi_doctor.solpi.storage import LEDGER, OBSERVATION_ID, StorePath
from solpi_doctor.system.nofollow import LinkError

# A row is written again for every request. The groups are its time and what stays the same.
_SEND_ROW = re.compile(
    rb'\{"timestamp":"([0-9TZ:.-]++)"(,"event":"[^"]++","id":"[^"]++"),"request":[1-9]\d*+'
    rb'(?:,"sendNumber":[1-9]\d*+)?+(,.*\n)',
    re.DOTALL,
)

# Only observations that are in the context repeat, and no context holds this many.
_ROWS_HELD = 4096

_Key = tuple[bytes, ...]


@dataclass(slots=True)
class LedgerRow:
    """A row and its repeats. `event` is `full`, `placeholder`, `recall`, or one that a later
    release added. `id` is empty unless the row names an observation."""

    line: int
    event: str
    id: str
    fields: Fields
    last_time: str
    times: int = 1


class Ledger:
    """Iterate for its rows, each with the repeats that follow soon, which are not parsed again.

    Then `link` is the link that kept it unread. Rows from before the time `since` are left out.
    A ledger that `is_growing` can be iterated again, for what was appended.
    """

    def __init__(self, root: StorePath, *, is_growing: bool = False, since: str = "") -> None:
        self.root = root
        self._place = root.below(*LEDGER)
        self._since = since
        self._known: dict[_Key, LedgerRow] = {}
        self._key: _Key | None = None
        self.path = self._place.path
        self.exists = True
        self.link: str | None = None
        self._lines = JsonLines(
            self.path, wanted=self._is_new, opener=self._open, is_growing=is_growing
        )

    def __iter__(self) -> Iterator[LedgerRow]:
        self.exists = True
        held: list[LedgerRow] = []
        for line, fields in self._lines:
            row = self._new_row(line, fields)
            if row.last_time >= self._since:
                held.append(row)
            if len(held) == _ROWS_HELD:
                yield from self._release(held)
        yield from self._release(held)

    def _release(self, held: list[LedgerRow]) -> Iterator[LedgerRow]:
        self._known.clear()
        yield from held
        held.clear()

    @property
    def damage(self) -> LogDamage:
        # A ledger appears on first use, so its absence is no damage.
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

    def _is_new(self, line: bytes) -> bool:
        match = _SEND_ROW.fullmatch(line)
        self._key = match.group(2, 3) if match else None
        if match and self._key and (row := self._known.get(self._key)):
            row.times += 1
            row.last_time = match[1].decode()
            return False
        return True

    def _new_row(self, line: int, fields: Fields) -> LedgerRow:
        named = string_at(fields, "id")
        object_id = named if OBSERVATION_ID.fullmatch(named) else ""
        row = LedgerRow(line, string_at(fields, "event"), object_id, fields, time_of(fields) or "")
        if row.event == "placeholder":
            for key in ("originalBytes", "placeholderBytes"):
                self._lines.check_number(line, fields.get(key))
        if self._key and row.last_time >= self._since:
            self._known[self._key] = row
        return row
