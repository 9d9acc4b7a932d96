"""From the sizes that the probe took to the parts of the first request, which sum to its whole."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

from solpi_doctor.install.costs import PartKind, RequestPart
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.host import BUILTIN_PREFIX
from solpi_doctor.system.files import is_within
from solpi_doctor.system.secrets import scrub

_COUNTED = ("skills", "tools", "mcp-server")


def request_parts(facts: InstallFacts, sizes: dict[str, Any]) -> tuple[RequestPart, ...] | None:
    if "total" not in sizes:
        return None
    chars, counts = (Counter[tuple[PartKind, str | None]]() for _ in range(2))
    for raw in sizes["parts"]:
        kind: PartKind = "tools" if raw["kind"] == "tool-lines" else raw["kind"]
        key = (kind, _source(facts, raw))
        chars[key] += raw["chars"]
        counts[key] += raw["kind"] in _COUNTED
    chars["pi", None] = sizes["total"] - chars.total()
    return tuple(
        RequestPart(kind=kind, source=source, count=counts[kind, source] or None, chars=size)
        for (kind, source), size in chars.items()
        if size
    )


def _source(facts: InstallFacts, raw: dict[str, Any]) -> str | None:
    path: str | None = raw.get("path")
    if raw["kind"] == "mcp-server":
        return scrub(raw["server"])
    if path and raw["kind"] == "skills":
        return _holder_of_skill(facts, path)
    is_pis_tool = raw["kind"] != "hooks" and path and path.startswith(BUILTIN_PREFIX)
    return None if is_pis_tool else path


def _holder_of_skill(facts: InstallFacts, file: str) -> str:
    """Its package's folder, or else the folder of skills in which it lies."""
    for package in facts.inventory.packages:
        if is_within(os.path.realpath(file), os.path.realpath(package.path)):
            return package.path
    folders = Path(file).parents
    above = folders[1] if Path(file).name == "SKILL.md" and len(folders) > 1 else folders[0]
    return str(next((folder for folder in folders if folder.name == "skills"), above))
