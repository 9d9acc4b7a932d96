"""The lines that Pi's module loader prints under JITI_DEBUG, and what else is on stderr."""

import os
import re
import time
from dataclasses import dataclass, field
from pathlib import Path

_FILE_LINE = re.compile(r"\[jiti\] ((?:\[\w+\] )+)((?:\.?[/\\]|\w:).*?)(?: ~> .*| \([\d.]+ms\))?$")
_ERROR_LINE = re.compile(r"\s*(?:\w*Error|\w*Exception|Failed|fatal)\b", re.IGNORECASE)
# A crash in a bundled Pi first prints the whole minified line that it happened on.
_LONGEST_MESSAGE = 1000


@dataclass
class Load:
    """The loading of one entry point."""

    began: float
    files: dict[str, None] = field(default_factory=dict)
    # Some file of it was not in the compile cache.
    was_cold: bool = False


class LoaderLog:
    def __init__(self, cwd: Path) -> None:
        # By the entry point's real path, in the order in which Pi began to load them.
        self.loads: dict[str, Load] = {}
        self.file_count = 0
        self._cwd = cwd
        self._current: Load | None = None

    def take(self, line: str) -> bool:
        """Whether the line is the loader's."""
        if line.startswith("[jiti] [init]"):
            self._current = None
        elif match := _FILE_LINE.match(line.rstrip()):
            file = os.path.normpath(os.path.join(self._cwd, match[2].replace("\0", "")))
            if self._current is None:
                entry_point = os.path.realpath(file)
                self._current = self.loads.setdefault(entry_point, Load(time.monotonic()))
            self.file_count += file not in self._current.files
            self._current.files[file] = None
            self._current.was_cold |= "[miss]" in match[1]
        return line.startswith("[jiti] ")

    def files_by_extension(self) -> dict[str, list[str]]:
        return {entry_point: list(load.files) for entry_point, load in list(self.loads.items())}

    @property
    def latest(self) -> str | None:
        return next(reversed(list(self.loads)), None)


def error_line(stderr: str) -> str:
    lines = (line.strip() for line in stderr.split("\n"))
    short = [line for line in lines if 0 < len(line) < _LONGEST_MESSAGE]
    return next(filter(_ERROR_LINE.match, short), short[-1] if short else "")
