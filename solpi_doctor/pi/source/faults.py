"""Following an extension's imports from its entry points, and noting what would not work."""

from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from solpi_doctor.pi.source import resolution
from solpi_doctor.pi.source.bindings import confirms, is_guarded
from solpi_doctor.pi.source.facts import MISSING_FROM_PI, FaultKind, SourceFault
from solpi_doctor.pi.source.imports import Import, Imports, imports_of
from solpi_doctor.pi.source.members import doubtful_members
from solpi_doctor.pi.source.syntax import (
    Exports,
    SourceFile,
    exports_of,
    first_error,
    first_type,
    read_script,
)
from solpi_doctor.pi.source.targets import Targets
from solpi_doctor.pi.source.text import MOST_FILES, members_read
from solpi_doctor.system.excerpts import excerpt
from solpi_doctor.system.limits import TooLargeError
from solpi_doctor.system.secrets import scrub
from solpi_doctor.system.text import shortened

_MOST_FAULTS = 200


@dataclass(frozen=True)
class _Module:
    script: SourceFile
    imports: Imports
    exports: Exports
    at_load: bool


class SourceWalk:
    """Finds the faults of fit as it is constructed. With `only`, no other file is read."""

    def __init__(
        self, entry_points: Sequence[str], targets: Targets, only: Collection[str] | None = None
    ):
        self.files: dict[str, _Module] = {}
        self.reached: set[str] = set()
        self.faults: list[SourceFault] = []
        self._entry_points, self._targets, self._api = entry_points, targets, targets.api
        self._noted: Counter[tuple[FaultKind, bool]] = Counter()
        self._read_all(only)
        for path, module in self.files.items():
            if path in entry_points and first_error(module.script) is None:
                self._check_default(module)
            for found in module.imports.found:
                self._check_names(module, found)
                if found.runs and not found.optional:
                    self._check_target(module, found)
            self._check_members(module)

    def check_structure(self) -> None:
        """Adds syntax errors and import cycles."""
        for module in self.files.values():
            self._check_syntax(module)
        self._find_cycles()

    def _read_all(self, only: Collection[str] | None) -> None:
        # What loads at once is read first, so that a file reached both ways counts as that.
        pending = deque((entry, True) for entry in self._entry_points)
        while pending:
            path, at_load = pending.popleft()
            is_wanted = path.endswith(resolution.SCRIPTS) and (only is None or path in only)
            if path in self.reached or not is_wanted:
                continue
            self.reached.add(path)
            if len(self.reached) > MOST_FILES:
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
            for found, target in self._local_imports(module):
                if at_load and found.at_load and not found.optional:
                    pending.appendleft((target, True))
                else:
                    pending.append((target, False))

    def _check_syntax(self, module: _Module) -> None:
        script = module.script
        if not script.is_typescript and (offset := first_type(script)) is not None:
            self._note(module, "syntax", offset, name="type")
        elif error := first_error(script):
            offset, is_in_a_type = error
            self._note(module, "type_syntax" if is_in_a_type else "syntax", offset)

    def _check_default(self, module: _Module) -> None:
        exported = {*module.exports.own, *module.exports.passed_on}
        if "default" not in exported and not module.script.may_be_commonjs:
            self.faults.append(SourceFault(kind="no_default", path=module.script.path))

    def _check_target(self, module: _Module, found: Import) -> None:
        if kind := self._targets.fault(found.specifier, module.script.path):
            breaks = module.at_load and found.at_load
            self._note(module, kind, found.offset, specifier=found.specifier, breaks=breaks)

    def _check_members(self, module: _Module) -> None:
        script = module.script
        for use in doubtful_members(script.path, script.data, self._api):
            if confirms(use, script.root, script.data):
                details = {"specifier": use.holder, "name": use.name, "breaks": False}
                guarded = is_guarded(use, script.root)
                self._note(module, "pi_member", use.offset, guarded=guarded, **details)

    def _check_names(self, module: _Module, found: Import) -> None:
        for name, use in found.names.items():
            if use.tested or not (use.used or self._api.is_pis(found.specifier)):
                continue
            if use.used and (target := self._file_without(name, found, module)):
                self._note(module, "own_name", use.offset, name=name, chain=(target,), breaks=False)
            origin = self._missing_origin(module.script.path, found.specifier, name)
            if origin is None:
                continue
            specifier, missing = origin
            # Without the `type` keyword, an unused name may still be meant as a type.
            if use.used or not (use.as_type or self._api.declares(specifier, missing)):
                details = {"specifier": specifier, "name": missing, "breaks": use.used}
                details["stops_pi"] = module.at_load and use.called_at_load
                guarded = use.used and not use.used_outside_try
                self._note(module, "pi_name", use.offset, guarded=guarded, **details)

    def _file_without(self, name: str, found: Import, importer: _Module) -> str | None:
        """The package's own file that the name is taken from, if it surely has no such export."""
        path, specifier, seen = importer.script.path, found.specifier, set()
        while True:
            module = self.files.get(self._targets.file(specifier, path) or "")
            if module is None or (module.script.path, name) in seen:
                return None
            path, exports = module.script.path, module.exports
            seen.add((path, name))
            if name not in exports.passed_on:
                break
            specifier, name = exports.passed_on[name]
        if name in exports.own or name in exports.types:
            return None
        # The loader also looks a name up on the default export.
        is_open = exports.stars or "default" in exports.own or "default" in exports.passed_on
        is_unclear = module.script.root.has_error or module.script.may_be_commonjs
        return None if is_open or is_unclear or name == "default" else path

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
            path = self._targets.file(specifier, importer)
            if path is None or (module := self.files.get(path)) is None:
                return None
            if source := (module.exports.passed_on | module.imports.exported_as).get(name):
                pending.append((path, *source))
            elif name in module.exports.own or module.script.may_be_commonjs:
                return None
            else:
                pending += ((path, star, name) for star in module.exports.stars)
        return origin

    def _find_cycles(self) -> None:
        finished: set[str] = set()
        for entry in filter(self.files.__contains__, self._entry_points):
            loading = {entry: self._local_imports(self.files[entry])}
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
                    loading[target] = self._local_imports(self.files[target])

    def _note(self, module: _Module, kind: FaultKind, offset: int, **details: Any) -> None:
        details.setdefault("breaks", module.at_load)
        self._noted[kind, details["breaks"]] += 1
        if self._noted[kind, details["breaks"]] > _MOST_FAULTS:
            return
        if kind in MISSING_FROM_PI:
            specifier, name = details["specifier"], details.get("name", "")
            details["reads"] = members_read(module.script.data, name.encode())
            holder = specifier if kind == "pi_member" else ""
            details["was_pis"] = self._api.once_had(name or specifier, holder)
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

    def _local_imports(self, module: _Module) -> Iterator[tuple[Import, str]]:
        for found in module.imports.found:
            if found.runs and (target := self._targets.file(found.specifier, module.script.path)):
                yield found, target
