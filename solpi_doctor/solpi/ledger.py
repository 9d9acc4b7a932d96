"""ObservationPack's ledger: a row for each observation in each request, and for each recall."""

import re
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
    """Parses each row once, and counts its repeats. `link` is the link that kept it unread.

    Rows from before the time `since` are left out.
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
        self.rows: list[LedgerRow] = []
        self._lines = JsonLines(
            self.path, wanted=self._is_new, opener=self._open, is_growing=is_growing
        )
        self.read_on()

    def read_on(self) -> None:
        """Add the rows that were appended to a ledger that `is_growing`."""
        self.exists = True
        for line, fields in self._lines:
            row = self._new_row(line, fields)
            if row.last_time >= self._since:
                self.rows.append(row)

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
