"""The smallest change that keeps one extension from loading."""

import os
from pathlib import Path

from solpi_doctor.install.changes import Change, DisableExtension, RemovePackage, SetFlags
from solpi_doctor.pi.inventory import Extension, Inventory, Package
from solpi_doctor.pi.locations import Locations
from solpi_doctor.system.files import is_within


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
        entry = _relative(extension.path, locations.base(extension.scope))
        return DisableExtension(file=settings, entry=entry)
    # Pi applies no filter to a package that is itself the entry point.
    if package.path == extension.path:
        return RemovePackage(file=settings, package=package.source)
    entry = _relative(extension.path, package.path)
    return DisableExtension(file=settings, package=package.source, entry=entry)


def _relative(path: str, folder: str) -> str:
    return Path(os.path.relpath(path, folder) if is_within(path, folder) else path).as_posix()
