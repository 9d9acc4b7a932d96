"""The modules that a Pi gives to extensions, and their exports, read from its installed files."""

import os
import re
from contextlib import suppress

from solpi_doctor.pi.source.resolution import package_of, resolve
from solpi_doctor.pi.source.syntax import Exports, exports_of, read_script
from solpi_doctor.system.files import read_small
from solpi_doctor.system.limits import TooLargeError

# Where Pi has kept its table of the modules that it provides, the latest first.
_TABLES = ("dist/core/extensions/virtual-modules.js", "dist/core/extensions/loader.js")
# What every Pi provides, for one whose table cannot be read.
_ALWAYS_PROVIDED = re.compile(
    r"@(?:earendil-works|mariozechner)/pi-(?:coding-agent|agent-core|ai|tui)|(?:@sinclair/)?typebox"
)


class ExtensionApi:
    def __init__(self, pi_package_dir: str | None) -> None:
        self.modules = _provided_modules(pi_package_dir) if pi_package_dir else {}
        self._exports: dict[str, Exports | None] = {}

    def is_pis(self, specifier: str) -> bool:
        """Whether the package is one that Pi provides, whatever the subpath."""
        package = package_of(specifier)
        return package in self.modules or _ALWAYS_PROVIDED.fullmatch(package) is not None

    def has_value(self, specifier: str, name: str) -> bool | None:
        """None when the files do not tell."""
        file = self.modules.get(specifier)
        if file is None:
            return None
        # The loader also looks a name up on the default export, which only running it would show.
        exports = self._exports_of(file)
        if exports and "default" in {*exports.own, *exports.passed_on}:
            return None
        return name in ("default", "__esModule") or self._search(file, name, types=False)

    def has_type(self, specifier: str, name: str) -> bool:
        file = self.modules.get(specifier)
        return file is not None and bool(self._search(file, name, types=True))

    def _search(self, file: str, name: str, *, types: bool) -> bool | None:
        pending: list[str | None] = [file]
        seen = set()
        answer: bool | None = False
        while pending:
            if (module := pending.pop()) in seen:
                continue
            seen.add(module)
            path = re.sub(r"\.(m?)js$", r".d.\1ts", module) if module and types else module
            if not module or not path or (exports := self._exports_of(path)) is None:
                answer = None
            elif name in exports.own or name in exports.passed_on or name in exports.types:
                return True
            else:
                pending += (resolve(star, module) for star in exports.stars)
        return answer

    def _exports_of(self, file: str) -> Exports | None:
        if file not in self._exports:
            self._exports[file] = None
            with suppress(OSError, TooLargeError):
                script = read_script(file)
                exports = exports_of(script)
                if exports != Exports() or not script.may_be_commonjs:
                    self._exports[file] = exports
        return self._exports[file]


def _provided_modules(pi_package_dir: str) -> dict[str, str | None]:
    """Each specifier that Pi answers itself, and the file behind it."""
    for table in _TABLES:
        path = os.path.realpath(os.path.join(pi_package_dir, table))
        try:
            text = read_small(path).decode(errors="replace")
        except (OSError, TooLargeError):
            continue
        if listing := re.search(r"\bVIRTUAL_MODULES = \{([^}]*)\}", text):
            imported = dict(re.findall(r'import \* as (\w+) from "([^"]+)"', text))
            pairs = re.findall(r'(?m)^\s*"?([\w@/.-]+)"?: (\w+),?\s*$', listing[1])
            return {
                specifier: resolve(imported[variable], path) if variable in imported else None
                for specifier, variable in pairs
            }
    return {}
