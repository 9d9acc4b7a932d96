"""How often each observation was sent, whole or as a placeholder, by the ledger."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from solpi_doctor.pi.sessions.entry_fields import count_at
from solpi_doctor.pi.sessions.log import LogDamage
from solpi_doctor.solpi.ledger import Ledger, LedgerRow
from solpi_doctor.solpi.storage import OBSERVATION_PACK


@dataclass(slots=True)
class Sends:
    full: int = 0
    placeholders: int = 0
    bytes_kept_out: int = 0
    last_placeholder: str = ""

    def add(self, row: LedgerRow) -> None:
        if row.event == "full":
            self.full += row.times
        elif row.event == "placeholder":
            self.placeholders += row.times
            size = count_at(row.fields, "originalBytes")
            kept_out = max(0, size - count_at(row.fields, "placeholderBytes"))
            self.bytes_kept_out += row.times * kept_out
            self.last_placeholder = max(self.last_placeholder, row.last_time)


def count_sends(ledgers: Iterable[Ledger], sends: defaultdict[str, Sends]) -> LogDamage | None:
    """Adds the unread rows to `sends`, by object id. Returns the first damage to a ledger."""
    damage = None
    for ledger in ledgers:
        for row in ledger:
            sends[row.id].add(row)
        damage = damage or _damage(ledger)
    return damage


def _damage(ledger: Ledger) -> LogDamage | None:
    if os.path.lexists(ledger.path):
        return None if ledger.damage.is_clean else ledger.damage
    # A ledger appears with the first object, so only beside objects is its absence a loss.
    if os.path.lexists(ledger.root.below(OBSERVATION_PACK, "objects").path):
        why = "it is missing, though the session has objects"
        return LogDamage(path=ledger.path, unreadable=why)
    return None
