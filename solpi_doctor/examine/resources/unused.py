"""All that Pi left unused in a run."""

import json
import os
import re
from collections.abc import Collection, Iterator
from typing import Any

from solpi_doctor.examine.resources.key_bindings import unused_keys
from solpi_doctor.examine.resources.limits import MOST_ENTRIES
from solpi_doctor.examine.resources.misdirected import misdirected_files
from solpi_doctor.examine.resources.passed_over import dead_links, overlooked_skills
from solpi_doctor.examine.resources.providers import hidden_providers
from solpi_doctor.install.losses import ResourceKind, Unused
from solpi_doctor.pi.entry_points import own_entry_points
from solpi_doctor.pi.host import BUILTIN_PREFIX, Host
from solpi_doctor.pi.inventory import Inventory
from solpi_doctor.pi.locations import pi_path
from solpi_doctor.pi.manifest import read_manifest, texts_at
from solpi_doctor.pi.other_folders import unread_files
from solpi_doctor.pi.patterns import is_glob, is_override
from solpi_doctor.stage.live import Run
from solpi_doctor.system.files import is_within
from solpi_doctor.system.secrets import scrub

THEME_FAILED = re.compile(r'Failed to load theme "(.*?)": (.*)')
_LISTS: dict[str, ResourceKind] = {
    "extensions": "extension",
    "skills": "skill",
    "prompts": "prompt",
    "themes": "theme",
}
# The YAML parser follows its verdict with the user's own lines.
_EXCERPT = re.compile(r"(?s)(?<=\d):\n\n.*")


def unused_resources(host: Host, inventory: Inventory, run: Run) -> Iterator[Unused]:
    assert run.record
    answer = run.record.answer
    yield from _absent_paths(host)
    yield from dead_links(host)
    yield from misdirected_files(host.locations, run.record.journal)
    for kind, seen in answer.get("resources", {}).items():
        for diagnostic in seen["diagnostics"][:MOST_ENTRIES]:
            yield _diagnosed(kind, diagnostic, seen["loaded"], run)
    if skills := answer.get("resources", {}).get("skill"):
        told = [diagnostic.get("path") for diagnostic in skills["diagnostics"]]
        yield from overlooked_skills(host, {*skills["loaded"], *told})
        loaded = [path for seen in answer["resources"].values() for path in seen["loaded"] if path]
        yield from _empty_packages(host, inventory, [*loaded, *filter(None, told)])
    for path, folder in unread_files(host.locations):
        if not any(is_within(used, path) for used in _paths_in_use(inventory, run)):
            yield Unused(kind="file", cause="misplaced", name=path, meant=folder)
    yield from _failed_themes(host, run)
    machine = answer.get("machine", {})
    if not machine.get("registryError"):
        yield from hidden_providers(host, machine)
    yield from unused_keys(host, answer.get("claims", {}))


def _paths_in_use(inventory: Inventory, run: Run) -> Iterator[str]:
    """A setting may name any folder, and an extension may read any file."""
    assert run.record
    yield from (extension.path for extension in inventory.extensions)
    yield from (entry["real"] for entry in run.record.journal.of_type("lent", "withheld"))
    for seen in run.record.answer.get("resources", {}).values():
        yield from filter(None, seen["loaded"])


def _empty_packages(host: Host, inventory: Inventory, resources: list[str]) -> Iterator[Unused]:
    """Those that the user has not limited, and from which Pi takes nothing."""
    if any(flag.startswith("--no-") for flag in host.flags.forwarded()):
        return
    brought = [*resources, *(extension.path for extension in inventory.extensions)]
    names = [package.name for package in inventory.packages]
    for package in inventory.packages:
        is_plain = package.entry == json.dumps(package.source, ensure_ascii=False)
        # A manifest whose entries are not there has a finding of its own.
        if package.state != "installed" or not is_plain or "pi" in read_manifest(package.path):
            continue
        if names.count(package.name) == 1 and not any(
            is_within(one, package.path) for one in brought
        ):
            entry = next(iter(own_entry_points(package.path) or ()), None)
            yield Unused(
                kind="package",
                cause="empty",
                name=package.source,
                listed_at=package.listed_at,
                meant=entry,
            )


def _absent_paths(host: Host) -> Iterator[Unused]:
    for file in host.files_in_effect:
        for key, kind in _LISTS.items():
            for index, entry in enumerate((texts_at(file.values, key) or [])[:MOST_ENTRIES]):
                is_path = not (is_override(entry) or is_glob(entry) or BUILTIN_PREFIX in entry)
                if is_path and not os.path.exists(pi_path(entry, os.path.dirname(file.path))):
                    yield Unused(
                        kind=kind,
                        cause="absent",
                        name=scrub(entry),
                        listed_at=file.place(key, index),
                        keys=(key, index),
                    )


def _diagnosed(
    kind: ResourceKind, diagnostic: dict[str, Any], loaded: Collection[str], run: Run
) -> Unused:
    if collision := diagnostic.get("collision"):
        loser, winner = collision["loserPath"], collision["winnerPath"]
        return Unused(kind=kind, cause="collision", name=loser, winner=winner)
    path = diagnostic.get("path") or ""
    why = run.safe(_EXCERPT.sub("", diagnostic["message"]))
    return Unused(kind=kind, cause="complaint" if path in loaded else "refused", name=path, why=why)


def _failed_themes(host: Host, run: Run) -> Iterator[Unused]:
    """The chosen theme, unless the fault is in its file, which is reported already."""
    assert run.record
    refused = run.record.refused_themes
    places = (file.place("theme") for file in host.files_in_effect if "theme" in file.values)
    place = next(places, None)
    for complaint in run.record.journal.of_type("complaint"):
        failed = complaint["scene"] == "start" and THEME_FAILED.match(complaint["text"])
        if failed and f"{failed[1]}.json" not in map(os.path.basename, refused):
            name, why = scrub(failed[1]), run.safe(failed[2].removesuffix(f": {failed[1]}"))
            yield Unused(
                kind="theme", cause="refused", name=name, why=why, listed_at=place, keys=("theme",)
            )
