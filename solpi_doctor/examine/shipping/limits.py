"""How large a candidate may be."""

from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.limits import MIB

MOST_FILES = 100_000
MOST_BYTES = 1024 * MIB


class Tally:
    """Refuses what would unpack, or be copied, past the limits."""

    def __init__(self, name: str, advice: str = "") -> None:
        self._name, self._advice = name, advice
        self._files = self._bytes = 0

    def add(self, size: int) -> None:
        self._files += 1
        self._bytes += size
        if self._files > MOST_FILES or self._bytes > MOST_BYTES:
            limit = f"{MOST_FILES:,} files or {MOST_BYTES // MIB:,} MiB"
            raise UsageError(f"{self._name} is past the limit of {limit}. {self._advice}".strip())
