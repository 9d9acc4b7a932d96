"""Which files Pi loads from a package or a folder of extensions."""

import glob
import os
from collections.abc import Callable, Iterable
from contextlib import suppress

from solpi_doctor.pi.manifest import RESOURCE_KEYS, read_manifest, texts_at
from solpi_doctor.pi.patterns import is_enabled, is_glob, is_override
from solpi_doctor.pi.source.resolution import resolve_path
from solpi_doctor.system.files import absolute, names_in, text_or_empty

_INDEXES = ("index.ts", "index.js")


def package_entry_points(root: str, *, local: bool = True) -> list[str]:
    """The manifest's list, else the `extensions` folder, else a local package's own folder."""
    if os.path.isfile(root):
        return [root]
    manifest = read_manifest(root)
    if any(texts_at(manifest, "pi", resource) is not None for resource in RESOURCE_KEYS):
        entries = texts_at(manifest, "pi", "extensions") or []
        overrides = list(filter(is_override, entries))
        paths = (
            path for entry in entries if not is_override(entry) for path in _expand(entry, root)
        )
        return [file for file in files_in(paths) if is_enabled(file, overrides, root)]
    if any(os.path.exists(os.path.join(root, resource)) for resource in RESOURCE_KEYS):
        return discover(os.path.join(root, "extensions"))
    return [root] if local else []


def has_fallback(root: str) -> bool:
    """Whether the folder is a package or an extension even without its manifest."""
    return any(os.path.exists(os.path.join(root, name)) for name in (*RESOURCE_KEYS, *_INDEXES))


def real_file(entry_point: str) -> str:
    """An entry point can be a folder, which stands for its main or index file."""
    return resolve_path(entry_point, entry_point) or os.path.realpath(entry_point)


def files_in(paths: Iterable[str]) -> list[str]:
    return [file for path in paths for file in ([path] if os.path.isfile(path) else discover(path))]


def discover(folder: str) -> list[str]:
    """A folder's own entry point if it has one, which hides all else. Otherwise one level of it."""
    if own := own_entry_points(folder):
        return own
    names = sorted(names_in(folder), key=os.fsencode)
    is_ignored = _ignore_rules(folder)
    found = []
    for name in names:
        path = os.path.join(folder, name)
        if name.startswith(".") or name == "node_modules":
            continue
        if os.path.isdir(path):
            if not is_ignored(f"{name}/"):
                found += own_entry_points(path)
        elif name.endswith((".ts", ".js")) and os.path.isfile(path) and not is_ignored(name):
            found.append(path)
    return found


def own_entry_points(folder: str) -> list[str]:
    listed = texts_at(read_manifest(folder), "pi", "extensions") or ()
    paths = (absolute(entry, folder) for entry in listed)
    return list(filter(os.path.exists, paths)) or _index_of(folder)


def _index_of(folder: str) -> list[str]:
    for name in _INDEXES:
        if os.path.exists(path := os.path.join(folder, name)):
            return [path]
    return []


def _expand(entry: str, root: str) -> list[str]:
    if not is_glob(entry):
        return [absolute(entry, root)]
    return sorted(
        map(os.path.normpath, glob.glob(absolute(entry, glob.escape(root)), recursive=True))
    )


def _ignore_rules(folder: str) -> Callable[[str], bool]:
    files = (os.path.join(folder, name) for name in (".gitignore", ".ignore", ".fdignore"))
    lines = [line for file in files for line in text_or_empty(file).splitlines()]
    if not lines:
        return lambda _name: False
    from pathspec import GitIgnoreSpec

    # Pi's matcher disregards letter case, and a line that is no pattern.
    patterns = GitIgnoreSpec([])
    for line in lines:
        with suppress(ValueError):
            patterns += GitIgnoreSpec.from_lines([line.lower()])
    return lambda name: patterns.match_file(name.lower())
