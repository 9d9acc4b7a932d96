"""Following an extension's imports from its entry points, and noting what would not work."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from solpi_doctor.pi.source import resolution
from solpi_doctor.pi.source.extension_api import ExtensionApi
from solpi_doctor.pi.source.imports import Import, Imports, imports_of
from solpi_doctor.pi.source.syntax import (
    Exports,
    SourceFile,
    exports_of,
    first_error,
    read_script,
)
from solpi_doctor.system.excerpts import excerpt
from solpi_doctor.system.limits import TooLargeError
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.secrets import scrub
from solpi_doctor.system.text import shortened

_MOST_FILES = 5000
_MOST_FAULTS = 200

FaultKind = Literal[
    "syntax",
    "type_syntax",
    "no_default",
    "unreadable",
    "unresolved",
    "package",
    "pi_module",
    "pi_name",
    "cycle",
    "unchecked",
]


class SourceFault(Frozen):
    """`breaks` is false when loading gets past the fault, or for `pi_name` when it is unused."""

    kind: FaultKind
    path: str
    line: int | None = None
    column: int | None = None
    excerpt: str | None = None
    excerpt_column: int | None = None
    specifier: str = ""
    name: str = ""
    breaks: bool = True
    chain: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Module:
    script: SourceFile
    imports: Imports
    exports: Exports
    at_load: bool


class SourceWalk:
    """`files` and `faults` are complete once it is constructed."""

    def __init__(self, entry_points: Sequence[str], api: ExtensionApi, manifest: dict[str, Any]):
        self.files: dict[str, _Module] = {}
        self.faults: list[SourceFault] = []
        self._api = api
        self._manifest = manifest
        entries = [os.path.realpath(entry) for entry in entry_points]
        self._read_all(entries)
        for path, module in self.files.items():
            if self._parses(module) and path in entries:
                self._check_default(module)
            for found in module.imports.found:
                self._check_names(module, found)
                if found.runs and not found.optional:
                    self._check_target(module, found)
        self._find_cycles(entries)

    def _read_all(self, entries: list[str]) -> None:
        # What loads at once is read first, so that a file reached both ways counts as that.
        pending = deque((entry, True) for entry in entries)
        seen = set()
        while pending:
            path, at_load = pending.popleft()
            if path in seen or not path.endswith(resolution.SCRIPTS):
                continue
            seen.add(path)
            if len(seen) > _MOST_FILES:
                self.faults.append(SourceFault(kind="unchecked", path=path))
                return
            try:
                script = read_script(path)
            except (OSError, TooLargeError) as error:
                kind: FaultKind = "unreadable" if isinstance(error, OSError) else "unchecked"
                self.faults.append(SourceFault(kind=kind, path=path, breaks=at_load))
                continue
            module = _Module(script, imports_of(script), exports_of(script), at_load)
            self.files[path] = module
            for found, target in _local_imports(module):
                now = at_load and found.at_load and not found.optional
                (pending.appendleft if now else pending.append)((target, now))

    def _parses(self, module: _Module) -> bool:
        error = first_error(module.script)
        if module.imports.first_type is not None and not module.script.is_typescript:
            self._note(module, "syntax", module.imports.first_type, name="type")
        elif error:
            self._note(module, "type_syntax" if error[1] else "syntax", error[0])
        return error is None

    def _check_default(self, module: _Module) -> None:
        exported = {*module.exports.own, *module.exports.passed_on}
        if "default" not in exported and not module.script.may_be_commonjs:
            self.faults.append(SourceFault(kind="no_default", path=module.script.path))

    def _check_target(self, module: _Module, found: Import) -> None:
        specifier, path = found.specifier, module.script.path
        package = resolution.package_of(specifier)
        kind: FaultKind | None
        if resolution.is_path(specifier):
            kind = None if resolution.resolve_path(specifier, path) else "unresolved"
        elif self._api.is_pis(specifier):
            kind = "pi_module" if self._api.modules and specifier not in self._api.modules else None
        elif resolution.is_built_in(specifier) or self._is_own(specifier):
            kind = None
        elif not resolution.is_package_name(package):
            kind = "unresolved"
        else:
            kind = None if resolution.find_package(package, os.path.dirname(path)) else "package"
        if kind:
            breaks = module.at_load and found.at_load
            self._note(module, kind, found.offset, specifier=specifier, breaks=breaks)

    def _is_own(self, specifier: str) -> bool:
        """A name that the manifest itself maps, or a URL. These are not followed."""
        if specifier.startswith("#"):
            return "imports" in self._manifest
        is_self = resolution.package_of(specifier) == self._manifest.get("name")
        return (is_self and "exports" in self._manifest) or specifier.startswith("file:")

    def _check_names(self, module: _Module, found: Import) -> None:
        for name, use in found.names.items():
            if use.tested or not (use.used or self._api.is_pis(found.specifier)):
                continue
            origin = self._missing_origin(module.script.path, found.specifier, name)
            if origin is None:
                continue
            specifier, missing = origin
            # Without the `type` keyword, an unused name may still be meant as a type.
            if use.used or not (use.as_type or self._api.has_type(specifier, missing)):
                details = {"specifier": specifier, "name": missing, "breaks": use.used}
                self._note(module, "pi_name", use.offset, **details)

    def _missing_origin(self, importer: str, specifier: str, name: str) -> tuple[str, str] | None:
        """The module of Pi's that this name must come from and does not, through re-exports."""
        pending = [(importer, specifier, name)]
        seen, origin = set(), None
        while pending:
            importer, specifier, name = step = pending.pop()
            if step in seen:
                continue
            seen.add(step)
            if self._api.has_value(specifier, name) is False:
                origin = origin or (specifier, name)
                continue
            is_path = resolution.is_path(specifier)
            path = resolution.resolve_path(specifier, importer) if is_path else None
            if path is None or (module := self.files.get(path)) is None:
                return None
            if source := (module.exports.passed_on | module.imports.exported_as).get(name):
                pending.append((path, *source))
            elif name in module.exports.own or module.script.may_be_commonjs:
                return None
            else:
                pending += ((path, star, name) for star in module.exports.stars)
        return origin

    def _find_cycles(self, entries: list[str]) -> None:
        finished: set[str] = set()
        for entry in filter(self.files.__contains__, entries):
            loading = {entry: _local_imports(self.files[entry])}
            while loading:
                path = next(reversed(loading))
                found, target = next(loading[path], (None, ""))
                if found is None:
                    finished.add(loading.popitem()[0])
                elif not found.at_load or target in finished or target not in self.files:
                    continue
                elif target in loading:
                    chain = tuple(loading)[list(loading).index(target) :]
                    early = any(use.used_at_load for use in found.names.values())
                    self._note(self.files[path], "cycle", found.offset, chain=chain, breaks=early)
                else:
                    loading[target] = _local_imports(self.files[target])

    def _note(self, module: _Module, kind: FaultKind, offset: int, **details: Any) -> None:
        details.setdefault("breaks", module.at_load)
        alike = (each.kind == kind and each.breaks == details["breaks"] for each in self.faults)
        if sum(alike) >= _MOST_FAULTS:
            return
        for key in details.keys() & {"specifier", "name"}:
            details[key] = scrub(shortened(details[key], 1000))
        script = module.script
        line, column = script.position(offset)
        shown, shown_column = excerpt(script.data.decode(), line, column)
        details |= {
            "line": line,
            "column": column,
            "excerpt": shown,
            "excerpt_column": shown_column,
        }
        self.faults.append(SourceFault(kind=kind, path=script.path, **details))


def _local_imports(module: _Module) -> Iterator[tuple[Import, str]]:
    for found in module.imports.found:
        is_local = found.runs and resolution.is_path(found.specifier)
        if is_local and (target := resolution.resolve_path(found.specifier, module.script.path)):
            yield found, target
