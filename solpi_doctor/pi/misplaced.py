"""A local package that is listed by a folder just above or below its root."""

import os
from pathlib import Path

from solpi_doctor.pi.entry_points import package_entry_points
from solpi_doctor.pi.inventory import Package
from solpi_doctor.pi.manifest import label_at, read_manifest, texts_at
from solpi_doctor.pi.source.resolution import resolve_path
from solpi_doctor.system.files import is_within, names_in
from solpi_doctor.system.model import Frozen

_LEVELS_UP = 2
_MOST_CHILDREN = 200


class PackageRoot(Frozen):
    path: str
    name: str | None = None


class Misplaced(Frozen):
    """`roots` has several only when `path` is a folder of packages."""

    path: str
    roots: tuple[PackageRoot, ...]
    # Pi takes the folder itself for an extension, and finds no file to load.
    is_empty: bool


def misplaced(package: Package) -> Misplaced | None:
    path = package.path
    if package.kind != "local" or not os.path.isdir(path) or _is_root(path):
        return None
    entries = package_entry_points(path)
    files = _real_files(entries)
    is_empty = bool(entries) and not files
    roots = _roots_below(path) if is_empty else []
    for parent in map(str, Path(path).parents[:_LEVELS_UP]):
        if not roots and _is_root(parent) and (is_empty or _loads_others(path, files, parent)):
            roots = [parent]
    found = (PackageRoot(path=root, name=label_at(read_manifest(root), "name")) for root in roots)
    return Misplaced(path=path, roots=tuple(found), is_empty=is_empty) if roots else None


def _is_root(folder: str) -> bool:
    return bool(texts_at(read_manifest(folder), "pi", "extensions"))


def _real_files(entries: list[str]) -> set[str]:
    return set(filter(None, (resolve_path(entry, entry) for entry in entries)))


def _roots_below(folder: str) -> list[str]:
    names = sorted(names_in(folder))[:_MOST_CHILDREN]
    return list(filter(_is_root, (os.path.join(folder, name) for name in names)))


def _loads_others(folder: str, files: set[str], root: str) -> bool:
    """Whether the folder holds the root's entry point, and Pi loads other files in its place."""
    meant = _real_files(package_entry_points(root))
    holds_one = any(is_within(file, os.path.realpath(folder)) for file in meant)
    return bool(files) and holds_one and not files & meant
