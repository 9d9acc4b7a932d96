"""The probe's journal: each handler that was entered and left, and what it did."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from solpi_doctor.install.probe import ShellMatch
from solpi_doctor.system.files import read_up_to
from solpi_doctor.system.limits import MIB

Entry = dict[str, Any]

_MOST_BYTES = 64 * MIB


class Journal:
    def __init__(self, path: Path) -> None:
        self.entries: list[Entry] = []
        # The handlers that have not returned, by their mark, the latest last.
        self.running: dict[int, Entry] = {}
        self._path = path
        self._offset = 0

    def catch_up(self) -> list[Entry]:
        """Read what was appended, and give it."""
        try:
            with self._path.open("rb") as file:
                file.seek(self._offset)
                data = read_up_to(file, _MOST_BYTES - self._offset)
        except OSError:
            return []
        whole = data[: data.rfind(b"\n") + 1]
        self._offset += len(whole)
        start = len(self.entries)
        for line in whole.split(b"\n")[:-1]:
            with suppress(ValueError, LookupError, TypeError):
                self._take(json.loads(line))
        return self.entries[start:]

    def of_type(self, *types: str) -> list[Entry]:
        return [entry for entry in self.entries if entry["type"] in types]

    def shell_of(self, tool: str) -> ShellMatch | None:
        """Anything else that got the command, such as ssh, outweighs a plain shell beside it."""
        seen = [entry["verdict"] for entry in self.of_type("shell") if entry["tool"] == tool]
        return "different" if "different" in seen else next(iter(seen), None)

    def _take(self, entry: Entry) -> None:
        entry["seen"] = time.monotonic()
        if entry["type"] == "enter":
            self.running[entry["id"]] = entry
        elif entry["type"] == "leave":
            del self.running[entry["id"]]
        self.entries.append(entry)
