"""How findings name an extension, and the exact steps that several of them share."""

import json
import os
from pathlib import Path

from solpi_doctor.catalogue.finding import Location
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.inventory import Extension
from solpi_doctor.pi.settings import Place
from solpi_doctor.system.text import printable, shell_word


def located(place: Place | None) -> Location | None:
    return Location(path=place.path, line=place.line, column=place.column) if place else None


def spelled(place: Place) -> str:
    return printable(f"{place.path}:{place.line}" if place.line else place.path)


def name_of(facts: InstallFacts, path: str) -> str:
    extension = facts.inventory.find(path)
    if not extension or not extension.package or extension.package.removeprefix("~") in path:
        return printable(path)
    return printable(f"{extension.package} ({path})")


def source_of(facts: InstallFacts, path: str) -> Location:
    """The line that makes Pi load this extension, or else its file."""
    extension = facts.inventory.find(path)
    return located(extension.listed_at if extension else None) or Location(path=path)


def package_command(facts: InstallFacts, verb: str, source: str, scope: str) -> str:
    """Pi resolves a relative path in a command from the current folder, not from its settings."""
    for package in facts.inventory.packages:
        if (package.source, package.scope, package.kind) == (source, scope, "local"):
            source = package.path
    return f"  pi {verb} {shell_word(source)}" + (" -l" if scope == "project" else "")


def turn_off(facts: InstallFacts, path: str) -> str:
    """Follows "To ..., "."""
    extension = facts.inventory.find(path)
    if extension is None:
        return f"remove {printable(path)}."
    if extension.origin == "flag":
        return f"start Pi without `-e` for {printable(path)}."
    if extension.package and not extension.listed_at:
        return "leave it uninstalled."
    if extension.package:
        return "run:\n" + package_command(facts, "remove", extension.package, extension.scope)
    if extension.listed_at:
        return f'delete its entry from "extensions" at {spelled(extension.listed_at)}.'
    settings = printable(facts.locations.settings_path(extension.scope))
    relative = Path(os.path.relpath(extension.path, facts.locations.base(extension.scope)))
    return f'add this to the "extensions" list in {settings}:\n  ' + json.dumps(
        f"-{relative.as_posix()}"
    )


def set_false(facts: InstallFacts, key: str) -> str:
    file = facts.config_file
    if facts.all_mechanisms and not (facts.users_config or {}).get(key):
        return f'leave "{key}" off in sol-pi.json.'
    where = spelled(Place(path=file.path, line=file.lines.get(key))) if file else "sol-pi.json"
    return f'set "{key}": false ({where}).'


def why_earlier(first: Extension | None, second: Extension | None) -> str:
    if not first or not second:
        return "it loads first"
    if first.origin == "flag":
        return "an extension given with -e loads first"
    if first.origin != "package" and second.origin == "package":
        return "a loose extension loads before every package, whatever the order of the list"
    if first.scope != second.scope:
        return "a project's extensions load before the user's"
    return 'it comes earlier in "packages"' if first.origin == "package" else "it loads first"
