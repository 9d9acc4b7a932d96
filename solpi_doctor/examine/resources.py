"""What is listed or on disk, held against what Pi loaded."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from solpi_doctor.install.losses import ResourceKind, Unused
from solpi_doctor.pi.entry_points import own_entry_points
from solpi_doctor.pi.host import BUILTIN_PREFIX, Host
from solpi_doctor.pi.inventory import Inventory
from solpi_doctor.pi.locations import pi_path
from solpi_doctor.pi.manifest import read_manifest, text_at, texts_at, value_at
from solpi_doctor.pi.model_files import MODELS, read_models
from solpi_doctor.pi.other_folders import unread_files
from solpi_doctor.pi.patterns import is_glob, is_override
from solpi_doctor.pi.settings import Place, SettingsFile, read_pi_file
from solpi_doctor.pi.shipped_schemas import schema_violations
from solpi_doctor.stage.live import Run
from solpi_doctor.system.files import is_within, text_or_empty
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
_SKILL_FILE = "SKILL.md"
_SKILLS_HEAD = re.compile(r"(?s)---\r?\n(?:(?!\n---).)*?(?<=\n)description:")
_VARIABLE = re.compile(r"\$\{?([A-Z][A-Z_]{2,40})\}?")
_MOST_ENTRIES = 200


def unused_resources(host: Host, inventory: Inventory, run: Run) -> Iterator[Unused]:
    assert run.record
    answer = run.record.answer
    yield from _absent_paths(host)
    for kind, seen in answer.get("resources", {}).items():
        for diagnostic in seen["diagnostics"][:_MOST_ENTRIES]:
            yield _diagnosed(kind, diagnostic, seen["loaded"], run)
    if skills := answer.get("resources", {}).get("skill"):
        told = [diagnostic.get("path") for diagnostic in skills["diagnostics"]]
        yield from _overlooked_skills(host, {*skills["loaded"], *told})
        loaded = [path for seen in answer["resources"].values() for path in seen["loaded"] if path]
        yield from _empty_packages(host, inventory, [*loaded, *filter(None, told)])
    for path, folder in unread_files(host.locations):
        if not any(is_within(used, path) for used in _paths_in_use(inventory, run)):
            yield Unused(kind="file", cause="misplaced", name=path, meant=folder)
    for complaint in run.record.journal.of_type("complaint"):
        if complaint["scene"] == "start" and (failed := THEME_FAILED.match(complaint["text"])):
            yield _failed_theme(host, scrub(failed[1]), run.safe(failed[2]))
    machine = answer.get("machine", {})
    if not machine.get("registryError"):
        yield from _hidden_providers(host, machine.get("usableProviders", ()))
    yield from _unused_keys(host, answer.get("claims", {}))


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


def _settings(host: Host) -> list[SettingsFile]:
    return [host.files[scope] for scope in host.scopes(host.trust.headless)]


def _absent_paths(host: Host) -> Iterator[Unused]:
    for file in _settings(host):
        for key, kind in _LISTS.items():
            for index, entry in enumerate((texts_at(file.values, key) or [])[:_MOST_ENTRIES]):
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


def _overlooked_skills(host: Host, known: Collection[str]) -> Iterator[Unused]:
    """Pi has no word for a dead link, or for a skill in a file that it does not look at."""
    is_filtered = any(
        is_override(entry)
        for file in _settings(host)
        for entry in texts_at(file.values, "skills") or ()
    )
    if is_filtered or "--no-skills" in host.flags.forwarded():
        return
    locations = host.locations
    bases = [locations.base(scope) for scope in host.scopes(host.trust.headless)]
    for base in (*bases, os.path.join(locations.home, ".agents")):
        for path in _outside_skills(os.path.join(base, "skills"), depth=2):
            if not os.path.exists(path):
                yield Unused(kind="skill", cause="overlooked", name=path, why="its link is dead")
            elif path not in known and _SKILLS_HEAD.match(text_or_empty(path)):
                why = f"this Pi finds a skill there only as NAME/{_SKILL_FILE}"
                yield Unused(kind="skill", cause="overlooked", name=path, why=why)


def _outside_skills(folder: str, depth: int) -> Iterator[str]:
    """Dead links and Markdown files, but for those that belong to a skill."""
    names = _names_in(folder)
    for path in (os.path.join(folder, name) for name in names if _SKILL_FILE not in names):
        if not os.path.exists(path) or path.lower().endswith(".md"):
            yield path
        elif depth > 1:
            yield from _outside_skills(path, depth - 1)


def _hidden_providers(host: Host, usable: Collection[str]) -> Iterator[Unused]:
    """With no login at all, as in CI, that is the one thing to say."""
    folder = host.locations.agent_dir
    file = read_models(folder, host.pi.version if host.pi else None, host.drafts)
    providers = value_at(file.value, "providers")
    for name, entry in providers.items() if usable and isinstance(providers, dict) else ():
        if name not in usable and value_at(entry, "models"):
            variable = _VARIABLE.fullmatch(text_at(entry, "apiKey") or "")
            why = f"${variable[1]} is not set" if variable else "it has no key"
            line, column = file.position("providers", name) or (None, None)
            place = Place(path=os.path.join(folder, MODELS), line=line, column=column)
            yield Unused(
                kind="provider", cause="refused", name=scrub(name), why=why, listed_at=place
            )


def _names_in(folder: str) -> list[str]:
    with suppress(OSError):
        return sorted(name for name in os.listdir(folder) if name[0] != ".")[:_MOST_ENTRIES]
    return []


def _failed_theme(host: Host, name: str, why: str) -> Unused:
    places = (file.place("theme") for file in _settings(host) if "theme" in file.values)
    place = next(places, None)
    return Unused(
        kind="theme", cause="refused", name=name, why=why, listed_at=place, keys=("theme",)
    )


def _unused_keys(host: Host, claims: dict[str, Any]) -> Iterator[Unused]:
    path = os.path.join(host.locations.agent_dir, "keybindings.json")
    file = read_pi_file(path, host.pi.version if host.pi else None, host.drafts)
    if not isinstance(file.value, dict):
        return

    def unused(action: str, why: str, meant: str | None = None) -> Unused:
        line, column = file.position(action) or (None, None)
        return Unused(
            kind="key binding",
            cause="refused",
            name=scrub(action),
            why=why,
            listed_at=Place(path=path, line=line, column=column),
            keys=(scrub(action),),
            meant=meant,
        )

    actions = claims.get("actions") or ()
    # An extension may read actions of its own from this file, so only Pi's prefixes are judged.
    prefixes = tuple({action.partition(".")[0] + "." for action in actions})
    for action in claims.get("boundActions", ())[:_MOST_ENTRIES]:
        if action not in actions and action.startswith(prefixes):
            meant = next(iter(get_close_matches(action, actions, n=1, cutoff=0.9)), None)
            yield unused(action, "this Pi has no such action", meant)
    # Pi reads keys in any case, though its schema does not say so.
    bindings = {action: _in_lower_case(keys) for action, keys in file.value.items()}
    for keys in schema_violations(host.pi, "keybindings", bindings):
        yield unused(str(keys[0]), "Pi knows no such key")


def _in_lower_case(keys: object) -> object:
    if isinstance(keys, list):
        return list(map(_in_lower_case, keys))
    if not isinstance(keys, str):
        return keys
    return keys.lower().replace("pageup", "pageUp").replace("pagedown", "pageDown")
