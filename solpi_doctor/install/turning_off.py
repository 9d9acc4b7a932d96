"""The smallest change that keeps one extension from loading."""

from pathlib import PurePath

from solpi_doctor.install.changes import Change, DisableExtension, RemovePackage, SetFlags
from solpi_doctor.pi.inventory import Extension, Inventory, Package
from solpi_doctor.pi.locations import Locations
from solpi_doctor.system.files import is_within

_SCRIPT_SUFFIXES = (".ts", ".js", ".mts", ".mjs", ".cts", ".cjs")


def package_of(extension: Extension, inventory: Inventory) -> Package | None:
    """The entry of `packages`, or the `-e` flag, that brings this extension."""
    for package in inventory.packages:
        if extension.origin == "flag":
            brings_it = package.scope == "temporary" and is_within(extension.path, package.path)
        else:
            brings_it = (package.source, package.scope) == (extension.package, extension.scope)
        if brings_it:
            return package
    return None


def turning_off(extension: Extension, inventory: Inventory, locations: Locations) -> Change:
    package = package_of(extension, inventory)
    if extension.origin == "flag":
        return SetFlags(drop=(("-e", package.source if package else extension.path),))
    settings = locations.settings_path(extension.scope)
    if package is None:
        entry = entry_in(locations.base(extension.scope), extension.path)
        return DisableExtension(file=settings, entry=entry)
    # Pi applies no filter to a package that is one file.
    if package.path == extension.path and PurePath(package.path).suffix in _SCRIPT_SUFFIXES:
        return RemovePackage(file=settings, package=package.source)
    entry = entry_in(package.path, extension.path)
    return DisableExtension(file=settings, package=package.source, entry=entry)


def entry_in(folder: str, path: str) -> str:
    """`path` as a filter in that folder spells it."""
    file = PurePath(path)
    return (file.relative_to(folder) if is_within(path, folder) else file).as_posix()
