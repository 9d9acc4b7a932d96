"""What lies in Pi's folders, and Pi passes over without a word."""

import os
import re
from collections.abc import Collection, Iterator

from solpi_doctor.examine.resources.limits import MOST_ENTRIES
from solpi_doctor.install.losses import ResourceKind, Unused
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.manifest import texts_at
from solpi_doctor.pi.other_folders import PIS_FILES
from solpi_doctor.pi.patterns import is_override
from solpi_doctor.system.files import names_in, text_or_empty

_SKILL_FILE = "SKILL.md"
_SKILLS_HEAD = re.compile(r"(?s)---\r?\n(?:(?!\n---).)*?(?<=\n)description:")
# A folder that has one of these is one resource, and its other files are its own business.
_ENTRY_FILES = {"skill": (_SKILL_FILE,), "extension": ("index.ts", "index.js")}
_TURNED_OFF_BY: dict[ResourceKind, str] = {
    "extension": "--no-extensions",
    "skill": "--no-skills",
    "prompt": "--no-prompt-templates",
    "theme": "--no-themes",
}


def dead_links(host: Host) -> Iterator[Unused]:
    paths = {kind: _paths_read(host, kind) for kind in _TURNED_OFF_BY}
    paths["file"] = (
        os.path.join(base, name) for base in host.folders_in_effect for name in PIS_FILES
    )
    for kind, read in paths.items():
        for path in read:
            if os.path.islink(path) and not os.path.exists(path):
                yield Unused(kind=kind, cause="dead link", name=path, why="its link is dead")


def overlooked_skills(host: Host, known: Collection[str]) -> Iterator[Unused]:
    """Skills in files that Pi does not look at."""
    for path in _paths_read(host, "skill"):
        is_stray = path.lower().endswith(".md") and os.path.basename(path) != _SKILL_FILE
        if is_stray and path not in known and _SKILLS_HEAD.match(text_or_empty(path)):
            why = f"this Pi finds a skill there only as NAME/{_SKILL_FILE}"
            yield Unused(kind="skill", cause="overlooked", name=path, why=why)


def _paths_read(host: Host, kind: ResourceKind) -> Iterator[str]:
    """None where the user has limited this kind."""
    key = f"{kind}s"
    entries = (entry for file in host.files_in_effect for entry in texts_at(file.values, key) or ())
    if any(map(is_override, entries)) or _TURNED_OFF_BY[kind] in host.flags.forwarded():
        return
    bases = host.folders_in_effect
    if kind == "skill":
        bases.append(os.path.join(host.locations.home, ".agents"))
    for base in bases:
        yield from _with_contents(os.path.join(base, key), kind, depth=2)


def _with_contents(path: str, kind: ResourceKind, depth: int) -> Iterator[str]:
    yield path
    listed = names_in(path) if depth else ()
    names = sorted(name for name in listed if name[0] != "." and name != "node_modules")
    entry_files = [name for name in names if name in _ENTRY_FILES.get(kind, ())]
    for name in entry_files or names[:MOST_ENTRIES]:
        yield from _with_contents(os.path.join(path, name), kind, depth - 1)
