"""How often each observation was sent, whole or as a placeholder, by the ledger."""

import os
import re
from collections import Counter
from dataclasses import dataclass

from solpi_doctor.pi.entry_fields import Fields, count_at, text_at, time_of
from solpi_doctor.pi.session_log import JsonLines, LogDamage
from solpi_doctor.solpi.storage import LEDGER, OBSERVATION_PACK, Place

# A ledger repeats each row for every request. The groups are the time and what stays the same.
_ROW = re.compile(
    rb'\{"timestamp":"([\w:.-]++)"(,"event":"\w++","id":"\w++"),"request":[1-9]\d*+'
    rb'(?:,"sendNumber":[1-9]\d*+)?+(,.*\n)'
)

_Key = tuple[bytes, bytes]


@dataclass(slots=True)
class Sends:
    full: int = 0
    placeholders: int = 0
    bytes_kept_out: int = 0
    last_placeholder: str = ""


class SendCounter:
    """Parses a row once, and counts its repeats."""

    def __init__(self, root: Place) -> None:
        self.sends: dict[str, Sends] = {}
        self._key: _Key | None = None
        self._rows: dict[_Key, Fields] = {}
        self._repeats: Counter[_Key] = Counter()
        self._times: dict[_Key, bytes] = {}
        ledger = root.below(*LEDGER)
        lines = JsonLines(ledger.path, wanted=self._is_new, opener=lambda _: ledger.open())
        for _, row in lines:
            self._add(row, 1, time_of(row) or "")
            if self._key:
                self._rows[self._key] = row
        for key, repeats in self._repeats.items():
            self._add(self._rows[key], repeats, self._times[key].decode())
        self.damage = lines.damage() if os.path.lexists(ledger.path) else _absence(root)

    def _is_new(self, line: bytes) -> bool:
        row = _ROW.fullmatch(line)
        key = self._key = (row[2], row[3]) if row else None
        if row is None or key is None or key not in self._rows:
            return True
        self._repeats[key] += 1
        self._times[key] = row[1]
        return False

    def _add(self, row: Fields, times: int, time: str) -> None:
        sends = self.sends.setdefault(text_at(row, "id"), Sends())
        if row.get("event") == "full":
            sends.full += times
        elif row.get("event") == "placeholder":
            sends.placeholders += times
            kept_out = count_at(row, "originalBytes") - count_at(row, "placeholderBytes")
            sends.bytes_kept_out += times * max(0, kept_out)
            sends.last_placeholder = max(sends.last_placeholder, time)


def _absence(root: Place) -> LogDamage:
    """A ledger appears with the first object, so only beside objects is its absence a loss."""
    has_objects = os.path.lexists(root.below(OBSERVATION_PACK, "objects").path)
    why = "it is missing, though the session has objects" if has_objects else None
    return LogDamage(path=root.below(*LEDGER).path, unreadable=why)
