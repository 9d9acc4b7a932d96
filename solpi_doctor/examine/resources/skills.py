"""Skills that Pi passes over without a word."""

import os
import re
from collections.abc import Collection, Iterator

from solpi_doctor.examine.resources.limits import MOST_ENTRIES
from solpi_doctor.install.losses import Unused
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.manifest import texts_at
from solpi_doctor.pi.patterns import is_override
from solpi_doctor.system.files import names_in, text_or_empty

_SKILL_FILE = "SKILL.md"
_SKILLS_HEAD = re.compile(r"(?s)---\r?\n(?:(?!\n---).)*?(?<=\n)description:")


def overlooked_skills(host: Host, known: Collection[str]) -> Iterator[Unused]:
    """Pi has no word for a dead link, or for a skill in a file that it does not look at."""
    is_filtered = any(
        is_override(entry)
        for file in host.files_in_effect
        for entry in texts_at(file.values, "skills") or ()
    )
    if is_filtered or "--no-skills" in host.flags.forwarded():
        return
    locations = host.locations
    bases = [locations.base(scope) for scope in host.scopes(host.trust.headless)]
    for base in (*bases, os.path.join(locations.home, ".agents")):
        for path in _outside_skills(os.path.join(base, "skills"), depth=2):
            if not os.path.exists(path):
                yield Unused(kind="skill", cause="dead link", name=path, why="its link is dead")
            elif path not in known and _SKILLS_HEAD.match(text_or_empty(path)):
                why = f"this Pi finds a skill there only as NAME/{_SKILL_FILE}"
                yield Unused(kind="skill", cause="overlooked", name=path, why=why)


def _outside_skills(folder: str, depth: int) -> Iterator[str]:
    """Dead links and Markdown files, but for those that belong to a skill."""
    names = sorted(name for name in names_in(folder) if name[0] != ".")[:MOST_ENTRIES]
    for path in (os.path.join(folder, name) for name in names if _SKILL_FILE not in names):
        if not os.path.exists(path) or path.lower().endswith(".md"):
            yield path
        elif depth > 1:
            yield from _outside_skills(path, depth - 1)
