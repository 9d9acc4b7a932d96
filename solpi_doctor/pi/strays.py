"""Files that look like extensions, and lie near where Pi looks but not there."""

import os
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Literal

from solpi_doctor.pi.entry_points import discover, own_entry_points
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.source.resolution import SCRIPTS
from solpi_doctor.system.files import is_within, names_in, text_or_empty
from solpi_doctor.system.model import Frozen

StrayCause = Literal["wrong-folder", "hidden", "suffix", "too-deep", "no-index", "ignored"]

_MOST_PATHS = 2000
_DEEPEST = 4
_NEVER_MEANT = re.compile(r"^\.|^(?:node_modules|tests?|__tests__)$|\.(?:test|spec|d)\.\w+$")
_USES_PI = re.compile(r"ExtensionAPI|\.register[A-Z]\w+\(|\bpi\.on\(")


class Stray(Frozen):
    path: str
    scope: Literal["user", "project"]
    cause: StrayCause


def find_strays(
    locations: Locations, loaded: Collection[str], packages: Collection[str]
) -> Iterator[Stray]:
    """`loaded` are the real files that some extension is or imports. `packages` are folders."""
    agent, project = Path(locations.agent_dir), Path(locations.project_dir)
    searched = (agent / "extensions", project / "extensions")
    near_misses = (agent / "extension", project / "extension", project / "agent" / "extensions")
    beside_agent = [agent.with_name("extensions")] if agent.name == "agent" else []
    for folder in dict.fromkeys((*searched, *near_misses, *beside_agent)):
        scope: Literal["user", "project"] = "user"
        if is_within(folder, project) and not is_within(folder, agent):
            scope = "project"
        found = discover(str(folder)) if folder in searched else []
        for file in islice(_paths(folder), _MOST_PATHS):
            if file.suffix not in SCRIPTS:
                continue
            is_used = os.path.realpath(file) in loaded or str(file) in found
            if is_used or any(is_within(file, package) for package in packages):
                continue
            text = text_or_empty(file)
            if "export default" in text and _USES_PI.search(text):
                cause = _cause(file, folder) if folder in searched else "wrong-folder"
                yield Stray(path=str(file), scope=scope, cause=cause)


def _paths(folder: Path, depth: int = 1) -> Iterator[Path]:
    """A folder with an entry point is one extension, and the rest of it is its own business."""
    names = sorted(names_in(folder))
    for path in (folder / name for name in names if not _NEVER_MEANT.search(name)):
        entries = own_entry_points(str(path))
        yield from map(Path, entries or [str(path)])
        if not entries and depth < _DEEPEST:
            yield from _paths(path, depth + 1)


def _cause(file: Path, folder: Path) -> StrayCause:
    if own_entry_points(str(folder)):
        return "hidden"
    if file.suffix not in (".ts", ".js"):
        return "suffix"
    parts = Path(os.path.relpath(file, folder)).parts
    if len(parts) == 1 or own_entry_points(str(folder / parts[0])):
        return "ignored"
    return "no-index" if len(parts) == 2 else "too-deep"
