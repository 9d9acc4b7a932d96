"""Every extension that Pi would load, in its load order."""

import json
import os
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal

from pydantic import Field

from solpi_doctor.pi.entry_points import discover, files_in, real_file
from solpi_doctor.pi.locations import Locations, pi_path
from solpi_doctor.pi.manifest import RESOURCE_KEYS, label_at, manifest_file, read_manifest, texts_at
from solpi_doctor.pi.packages import ListedPackage, Scope, State
from solpi_doctor.pi.patterns import is_enabled, is_glob, is_override
from solpi_doctor.pi.settings import BrokenFile, Place, SettingsFile
from solpi_doctor.system.files import upwards
from solpi_doctor.system.git_checkout import commit_of
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.secrets import scrub, shown_source

Origin = Literal["flag", "setting", "folder", "package"]

_LONGEST_ENTRY = 2000
_LOAD_ORDER: tuple[tuple[Scope, Origin], ...] = (
    ("temporary", "flag"),
    ("project", "setting"),
    ("project", "folder"),
    ("user", "setting"),
    ("user", "folder"),
    ("project", "package"),
    ("user", "package"),
)


class Package(Frozen):
    source: str
    scope: Scope
    kind: Literal["npm", "git", "local"]
    path: str
    state: State
    listed_at: Place | None = None
    # Whether its entry says which extensions load.
    filtered: bool = False
    # Its entry as JSON. None if that holds a secret, or more than a source and filters.
    entry: str | None = None
    # From its package.json, and from its checkout.
    name: str | None = None
    version: str | None = None
    commit: str | None = None

    @property
    def release(self) -> str | None:
        return release_label(self.version, self.commit)


def release_label(version: str | None, commit: str | None) -> str | None:
    """The version, the short commit, or both."""
    if version and commit:
        return f"{version} ({commit[:7]})"
    return version or (commit and commit[:7])


class Extension(Frozen):
    path: str
    real_path: str
    scope: Scope
    origin: Origin
    # False when a filter or `--no-extensions` turns it off.
    enabled: bool = True
    package: str | None = None
    listed_at: Place | None = None


class Inventory(Frozen):
    packages: tuple[Package, ...] = ()
    extensions: tuple[Extension, ...] = ()
    # Each package.json that is past a limit, so that what it lists is unknown.
    unread: tuple[BrokenFile, ...] = Field((), exclude_if=lambda files: not files)

    @property
    def loading(self) -> list[Extension]:
        return [extension for extension in self.extensions if extension.enabled]

    def find(self, path: str) -> Extension | None:
        for extension in self.extensions:
            if path in (extension.path, extension.real_path):
                return extension
        return None


def take_inventory(
    packages: Sequence[ListedPackage], loose: Sequence[Extension], *, flags_only: bool
) -> Inventory:
    """`flags_only` is Pi's `--no-extensions`."""
    found = [*chain.from_iterable(map(_of_package, packages)), *loose]
    # The first mention of a path settles its state and rank; then the best rank of a file wins.
    by_path: dict[tuple[bool, str], Extension] = {}
    for extension in found:
        by_path.setdefault((extension.origin == "flag", extension.path), extension)
    by_file: dict[str, Extension] = {}
    for extension in sorted(by_path.values(), key=_rank):
        if flags_only and extension.origin != "flag":
            extension = extension.but(enabled=False)
        by_file.setdefault(extension.real_path, extension)
    return Inventory(
        packages=tuple(map(_fact_of, packages)),
        extensions=tuple(by_file.values()),
        unread=tuple(_oversized_manifests(packages)),
    )


def _rank(extension: Extension) -> int:
    return _LOAD_ORDER.index((extension.scope, extension.origin))


def _oversized_manifests(packages: Sequence[ListedPackage]) -> Iterator[BrokenFile]:
    for folder in dict.fromkeys(package.folder for package in packages):
        problem = manifest_file(folder).problem
        if problem and problem.kind == "too_large":
            yield BrokenFile(path=os.path.join(folder, "package.json"), problem=problem)


def loose_extensions(settings: SettingsFile, scope: Scope, locations: Locations) -> list[Extension]:
    """Those that the `extensions` setting names, then those in the `extensions` folder."""
    base = locations.base(scope)
    entries = texts_at(settings.values, "extensions") or []
    patterns = [entry for entry in entries if is_override(entry) or is_glob(entry)]
    overrides = list(filter(is_override, entries))

    def extension(file: str, origin: Origin, filters: list[str], place: Place | None) -> Extension:
        return Extension(
            path=file,
            real_path=real_file(file),
            scope=scope,
            origin=origin,
            enabled=is_enabled(file, filters, base),
            listed_at=place,
        )

    named = [
        extension(file, "setting", patterns, settings.place("extensions", index))
        for index, entry in enumerate(entries)
        if not (is_override(entry) or is_glob(entry))
        for file in files_in([pi_path(entry, base)])
    ]
    folder = discover(os.path.join(base, "extensions"))
    return named + [extension(file, "folder", overrides, None) for file in folder]


def _of_package(package: ListedPackage) -> Iterator[Extension]:
    is_flag = package.scope == "temporary"
    for file, enabled in package.files():
        yield Extension(
            path=file,
            real_path=real_file(file),
            scope=package.scope,
            origin="flag" if is_flag else "package",
            enabled=enabled,
            package=None if is_flag else shown_source(package.spelled),
            listed_at=package.place,
        )


def _fact_of(package: ListedPackage) -> Package:
    source = shown_source(package.spelled)
    # From a URL that it cannot parse Pi makes a path, password and all.
    is_safe = source == package.spelled or package.source.identity in source
    manifest = read_manifest(package.folder)
    return Package(
        source=source,
        scope=package.scope,
        kind=package.source.kind,
        path=package.folder if is_safe else source,
        state=package.state,
        listed_at=package.place,
        filtered=package.is_delta or "extensions" in (package.options or {}),
        entry=_plain_entry(package),
        name=label_at(manifest, "name"),
        version=label_at(manifest, "version"),
        commit=_commit(package, has_version=bool(label_at(manifest, "version"))),
    )


def _plain_entry(package: ListedPackage) -> str | None:
    texts = [package.spelled]
    for key, value in (package.options or {}).items():
        if key in RESOURCE_KEYS and isinstance(value, list):
            texts += value
        elif key != "source" and not (key == "autoload" and isinstance(value, bool)):
            return None
    if not all(isinstance(text, str) for text in texts):
        return None
    entry = json.dumps(package.options or package.spelled, ensure_ascii=False)
    is_plain = len(entry) <= _LONGEST_ENTRY and all(text == scrub(text) for text in texts)
    return entry if is_plain else None


def _commit(package: ListedPackage, *, has_version: bool) -> str | None:
    """A local path with no version of its own is told by the repository that it lies in."""
    if package.source.kind != "local" or has_version or package.state == "missing":
        return commit_of(package.folder)
    folders = upwards(os.path.realpath(package.folder))
    return next(filter(None, (commit_of(str(folder)) for folder in folders)), None)
