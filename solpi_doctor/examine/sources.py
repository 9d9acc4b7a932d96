"""Reading the installed packages' files. Nothing is run."""

import os
from pathlib import Path

from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.sources import Sources
from solpi_doctor.install.turning_off import package_of
from solpi_doctor.pi.inventory import Extension, Package
from solpi_doctor.pi.manifest import read_manifest, texts_at
from solpi_doctor.pi.misplaced import misplaced
from solpi_doctor.pi.source.extension_api import ExtensionApi
from solpi_doctor.pi.source.installed import read_installed
from solpi_doctor.pi.strays import find_strays


def read_sources(facts: InstallFacts) -> Sources:
    pi, inventory = facts.toolchain.pi, facts.inventory
    if pi is None or pi.is_oh_my_pi:
        return Sources()
    api = ExtensionApi(pi.package_dir)
    in_use = [package for package in inventory.packages if _is_in_use(package, facts)]
    entry_points: dict[str, list[str]] = {package.path: [] for package in in_use}
    for extension in inventory.loading:
        package = package_of(extension, inventory)
        root = package.path if package else _root_of(extension)
        entry_points.setdefault(root, []).append(extension.path)
    known = {extension.real_path for extension in (*inventory.extensions, *facts.withheld)}
    codes = []
    for root, entries in entry_points.items():
        code, files = read_installed(root, api, entries)
        codes.append(code)
        known.update(files)
    folders = [package.path for package in inventory.packages]
    return Sources(
        packages=tuple(codes),
        misplaced=tuple(filter(None, map(misplaced, in_use))),
        strays=tuple(find_strays(facts.locations, known, folders)),
    )


def _is_in_use(package: Package, facts: InstallFacts) -> bool:
    """A package that brings no extension is read too, unless that is the user's choice."""
    if package.state != "installed":
        return False
    if "--no-extensions" in facts.flags.switches and package.scope != "temporary":
        return False
    inventory = facts.inventory
    owners = (package_of(extension, inventory) for extension in inventory.loading)
    return not package.filtered or package in owners


def _root_of(extension: Extension) -> str:
    """The folder whose manifest speaks for a loose extension, or else its own path."""
    file = Path(extension.path)
    for folder in file.parents[:3]:
        listed = texts_at(read_manifest(folder), "pi", "extensions") or ()
        if any(os.path.normpath(folder / entry) == extension.path for entry in listed):
            return str(folder)
    has_own_manifest = file.stem == "index" and os.path.exists(file.with_name("package.json"))
    return str(file.parent) if has_own_manifest else extension.path
