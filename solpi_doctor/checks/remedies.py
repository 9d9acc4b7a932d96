"""How findings name an extension, and the exact steps that several of them share."""

import json
from pathlib import PurePath

from solpi_doctor.catalogue.finding import Culprit, Location, Remedy, run_this
from solpi_doctor.install.changes import DisableExtension, InstallCheckout, RemovePackage, SetKey
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.turning_off import turning_off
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
    return f"pi {verb} {shell_word(source)}" + (" -l" if scope == "project" else "")


def culprit_of(facts: InstallFacts, path: str) -> Culprit:
    extension = facts.inventory.find(path)
    file = PurePath(path)
    own_name = file.parent.name if file.stem in ("index", "main") else file.name
    return Culprit(name=(extension and extension.package) or own_name, path=path)


def turn_off(facts: InstallFacts, path: str, lead: str = "To turn that extension off") -> Remedy:
    extension = facts.inventory.find(path)
    if extension is None:
        return Remedy(text=f"{lead}, remove {printable(path)}.")
    change = turning_off(extension, facts.inventory, facts.locations)
    settings = facts.locations.settings_path(extension.scope)
    if extension.origin == "flag":
        return Remedy(
            text=f"{lead}, start Pi without `-e` for {printable(path)}.", changes=(change,)
        )
    if extension.package and any(
        isinstance(assumed, InstallCheckout) and assumed.folder == extension.package
        for assumed in facts.assumed
    ):
        return Remedy(text=f"{lead}, leave it uninstalled.")
    if extension.package:
        return Remedy(
            text=f"{lead}, run:",
            commands=(package_command(facts, "remove", extension.package, extension.scope),),
            changes=(RemovePackage(file=settings, package=extension.package),),
        )
    assert isinstance(change, DisableExtension)
    return Remedy(
        text=f'{lead}, add this to the "extensions" list in {printable(settings)}:',
        snippet=(json.dumps(f"-{change.entry}"),),
        changes=(change,),
    )


def set_false(facts: InstallFacts, key: str, lead: str = "To do without the mechanism") -> Remedy:
    file = facts.config_file
    if facts.is_assumed_on(key):
        return Remedy(text=f'{lead}, leave "{key}" off in sol-pi.json.')
    if file is None:
        return Remedy(text=f'{lead}, set "{key}": false (sol-pi.json).')
    where = spelled(Place(path=file.path, line=file.lines.get(key)))
    return Remedy(
        text=f'{lead}, set "{key}": false ({where}).',
        changes=(SetKey(file=file.path, keys=(key,), value=False),),
    )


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


def update_solpi(facts: InstallFacts) -> Remedy:
    source = facts.solpi.extension.package if facts.solpi else None
    if not source or not source.startswith(("git:", "npm:", "http", "ssh:")):
        return Remedy(text="Update the checkout of SoL-Pi to 0.1.1 or later.")
    return run_this("Update SoL-Pi:", f"pi update {shell_word(source)}")
