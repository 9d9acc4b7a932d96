"""The entries of `packages`, each traced to its folder on disk."""

import functools
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from solpi_doctor.pi.entry_points import package_entry_points
from solpi_doctor.pi.executables import quiet_node
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.manifest import read_manifest, text_at, texts_at
from solpi_doctor.pi.npm_range import satisfies
from solpi_doctor.pi.package_spec import PackageSpec, parse_source
from solpi_doctor.pi.patterns import is_enabled, last_word
from solpi_doctor.pi.settings import Place, SettingsFile
from solpi_doctor.system.processes import output_of
from solpi_doctor.system.programs import find_program

Scope = Literal["temporary", "project", "user"]
State = Literal["installed", "missing", "out-of-range", "overridden"]

_NPM_SECONDS = 5.0


@dataclass(frozen=True)
class ListedPackage:
    spelled: str
    scope: Scope
    source: PackageSpec
    folder: str
    place: Place | None = None
    # The object form of the entry, which can filter the package.
    options: dict[str, Any] | None = None
    state: State = "installed"

    @property
    def is_delta(self) -> bool:
        return self.options is not None and self.options.get("autoload") is False

    def files(self) -> Iterator[tuple[str, bool]]:
        """Each entry point, and whether the entry's filter lets it load."""
        if self.state != "installed":
            return
        is_bare_local = self.source.kind == "local" and self.options is None
        for file in package_entry_points(self.folder, local=is_bare_local):
            if (enabled := self._lets_load(file)) is not None:
                yield file, enabled

    def _lets_load(self, file: str) -> bool | None:
        """None when a delta says nothing of the file."""
        if file == self.folder:
            return True
        patterns = texts_at(self.options, "extensions")
        if self.is_delta:
            return last_word(file, patterns or (), self.folder)
        if patterns is None:
            return True
        return bool(patterns) and is_enabled(file, patterns, self.folder)


def listed_in(settings: SettingsFile, scope: Scope, locations: Locations) -> list[ListedPackage]:
    entries = settings.values.get("packages")
    base = locations.base(scope)
    listed = []
    for index, entry in enumerate(entries if isinstance(entries, list) else ()):
        options = entry if isinstance(entry, dict) else None
        spelled = options.get("source") if options else entry
        if isinstance(spelled, str):
            source = parse_source(spelled, base)
            place = settings.place("packages", index)
            listed.append(
                ListedPackage(spelled, scope, source, source.folder(base), place, options)
            )
    return listed


def with_states(
    listed: Sequence[ListedPackage], global_folders: Mapping[str, str] | None = None
) -> list[ListedPackage]:
    """Project entries come first. Of two entries for one package the first counts.

    `global_folders` is Pi's answer, where a setting names another command than npm.
    """
    users = {entry.source.identity: entry for entry in reversed(listed) if entry.scope == "user"}
    taken: set[str] = set()
    resolved = []
    for entry in listed:
        identity = entry.source.identity
        if identity in taken:
            resolved.append(replace(entry, state="overridden"))
            continue
        # A project's delta only adjusts the user's copy, and the user's entry still counts.
        owner = users.get(identity, entry) if entry.is_delta else entry
        if owner is entry:
            taken.add(identity)
        folder = owner.folder
        is_users_npm = owner.source.kind == "npm" and owner.scope == "user"
        if is_users_npm and not os.path.exists(folder):
            folder = _global_folder(identity, global_folders) or folder
        resolved.append(replace(entry, folder=folder, state=_state_of(owner.source, folder)))
    return resolved


def _global_folder(name: str, known: Mapping[str, str] | None) -> str | None:
    if known is not None:
        return known.get(name)
    root = _global_npm_root(frozenset(os.environ.items()))
    return folder if root and os.path.exists(folder := os.path.join(root, name)) else None


@functools.cache
def _global_npm_root(_environment: object) -> str:
    # npm writes a log and makes its cache folder on every run, unless both lead nowhere.
    # No folder can be made at a file. Windows has no file for os.devnull.
    nowhere = sys.executable if sys.platform == "win32" else os.devnull
    silent = [f"--cache={nowhere}", "--logs-max=0", "--no-update-notifier"]
    npm = find_program("npm")
    if not npm:
        return ""
    return output_of([npm, "root", "-g", *silent], _NPM_SECONDS, env=quiet_node()).strip()


def _state_of(source: PackageSpec, folder: str) -> State:
    if not os.path.exists(folder):
        return "missing"
    if source.kind != "npm":
        return "installed"
    version = text_at(read_manifest(folder), "version")
    if not version:
        return "missing"
    is_outside = source.wanted and satisfies(version, source.wanted) is False
    return "out-of-range" if is_outside else "installed"
