"""The lines that Pi's module loader prints under JITI_DEBUG, and what else is on stderr."""

import os
import re
from pathlib import Path

_LOADER_LINE = re.compile(r"(?m)^\[jiti\] .*\n?")
_FILE_LINE = re.compile(r"\[jiti\] (?:\[\w+\] )+(\.?/.*?)(?: ~> .*| \([\d.]+ms\))?$")
_ERROR_LINE = re.compile(r"\s*(?:\w*Error|\w*Exception|Failed|fatal)\b", re.IGNORECASE)
# A crash in a bundled Pi first prints the whole minified line that it happened on.
_LONGEST_MESSAGE = 1000


def files_by_extension(stderr: str, cwd: Path) -> dict[str, list[str]]:
    """The files loaded for each entry point, in the order in which Pi began to load them."""
    files: dict[str, list[str]] = {}
    current: list[str] | None = None
    for line in map(str.rstrip, _LOADER_LINE.findall(stderr)):
        if line.startswith("[jiti] [init]"):
            current = None
        elif match := _FILE_LINE.match(line):
            file = os.path.realpath(os.path.join(cwd, match[1].replace("\0", "")))
            current = files.setdefault(file, []) if current is None else current
            if file not in current:
                current.append(file)
    return files


def error_line(stderr: str) -> str:
    lines = _LOADER_LINE.sub("", stderr).split("\n")
    short = [line.strip() for line in lines if 0 < len(line.strip()) < _LONGEST_MESSAGE]
    return next(filter(_ERROR_LINE.match, short), short[-1] if short else "")
