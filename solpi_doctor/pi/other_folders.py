"""Pi's files in a folder that looks like its own, and that it does not read."""

import os
from collections.abc import Iterator

from solpi_doctor.pi.locations import Locations
from solpi_doctor.system.files import names_in

PIS_FILES = (
    "settings.json",
    "models.json",
    "mcp.json",
    "keybindings.json",
    "AGENTS.md",
    "SYSTEM.md",
)
_PIS_NAMES = (*PIS_FILES, "extensions", "skills", "prompts", "themes")
# Pi makes these in a folder that it uses, so one that has them is a second set-up.
_SIGNS_OF_USE = ("sessions", "auth.json")


def unread_files(locations: Locations) -> Iterator[tuple[str, str]]:
    """Each with the folder in which Pi would have read it."""
    read = {os.path.realpath(folder) for folder in (locations.agent_dir, locations.project_dir)}
    for folder, meant in _lookalikes(locations).items():
        names = set(names_in(folder))
        if os.path.realpath(folder) in read or not names.isdisjoint(_SIGNS_OF_USE):
            continue
        for name in (name for name in _PIS_NAMES if name in names):
            path = os.path.join(folder, name)
            if not _is_had(path, os.path.join(meant, name)):
                yield path, meant


def _lookalikes(locations: Locations) -> dict[str, str]:
    home, join = locations.home, os.path.join
    config = os.environ.get("XDG_CONFIG_HOME") or join(home, ".config")
    named = [value for name, value in os.environ.items() if name.startswith("PI_")]
    bases = [join(home, ".pi"), join(config, "pi"), *filter(os.path.isabs, named)]
    users = {
        folder: locations.agent_dir for base in bases for folder in (base, join(base, "agent"))
    }
    return {join(locations.project_dir, "agent"): locations.project_dir} | users


def _is_had(path: str, twin: str) -> bool:
    """Whether the right folder has the same, as a copy, a link or a later version."""
    if os.path.isdir(path):
        return set(names_in(path)) <= set(names_in(twin))
    return os.path.exists(twin)
