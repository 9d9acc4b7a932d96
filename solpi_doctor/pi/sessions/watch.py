"""Noticing which logs are written to, by polling, which works on every file system."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.sessions.store import project_folder_name, sessions_folder
from solpi_doctor.system.files import names_in

# A folder with thousands of logs is listed less often, to keep to this share of a core.
_BUSY_SHARE = 0.02


class FileState(NamedTuple):
    modified: float
    inode: int
    size: int


def state_of(path: str) -> FileState | None:
    with suppress(OSError):
        status = os.stat(path)
        return FileState(status.st_mtime, status.st_ino, status.st_size)
    return None


class FolderWatch:
    """The folders in which Pi would put the project's next log, or any project's."""

    def __init__(self, locations: Locations, all_projects: bool) -> None:
        self._top = sessions_folder(locations)
        self._own = None if all_projects else project_folder_name(locations.project)
        self._states = self._list()
        self._due = 0.0
        self.present_at_first = frozenset(self._states)

    def changed(self) -> list[str]:
        """The logs that appeared or were written to since the last call, the latest last."""
        if time.monotonic() < self._due:
            return []
        began = time.thread_time()
        before, self._states = self._states, self._list()
        self._due = time.monotonic() + (time.thread_time() - began) / _BUSY_SHARE
        changed = [path for path, state in self._states.items() if state != before.get(path)]
        return sorted(changed, key=self._states.__getitem__)

    def _list(self) -> dict[str, FileState]:
        projects = [self._own] if self._own else names_in(self._top)
        states = {}
        for folder in (self._top, *(os.path.join(self._top, name) for name in projects)):
            for name in names_in(folder):
                path = os.path.join(folder, name)
                if name.lower().endswith(".jsonl") and (state := state_of(path)):
                    states[path] = state
        return states
