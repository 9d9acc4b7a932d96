"""What a Pi gives to extensions, read from its installed files.

They are the TypeScript compiler's output, with each statement at the start of a line, so patterns
read them well. A statement that no pattern knows makes the answer unknown.
"""

import os
import re
from functools import cached_property

from solpi_doctor.pi.manifest import label_at, read_manifest
from solpi_doctor.pi.source.resolution import find_package, package_name_in, resolve
from solpi_doctor.pi.source.text import Exported, exported_by, read_source
from solpi_doctor.system.files import text_or_empty
from solpi_doctor.system.limits import TooLargeError

# Where Pi has kept its table of the modules that it provides, the latest first.
_TABLES = ("dist/core/extensions/virtual-modules.js", "dist/core/extensions/loader.js")
# What every Pi provides, for one whose table cannot be read.
ALWAYS_PROVIDED = re.compile(
    r"@(?:earendil-works|mariozechner)/pi-(?:coding-agent|agent-core|ai|tui)|(?:@sinclair/)?typebox"
)
_RETIRED_SCOPES = ("@mariozechner/", "@sinclair/")
# The objects that Pi hands to an extension, and where the types behind each are declared.
_OBJECTS = {
    "pi": ("extensions/types.d.ts", "ExtensionAPI"),
    "ctx": ("extensions/types.d.ts", r"Extension(?:Command|Tool)?Context|ReplacedSessionContext"),
    "ctx.ui": ("extensions/types.d.ts", "ExtensionUIContext"),
    "ctx.modelRegistry": ("model-registry.d.ts", "ModelRegistry"),
    "ctx.sessionManager": ("session-manager.d.ts", "SessionManager"),
}
_OF_EVERY_OBJECT = frozenset(("constructor", "hasOwnProperty", "toString", "valueOf"))
_REMOVAL = re.compile(r"(?i)\b(?:removed|replaced|renamed|deprecated|no longer)\b")
_MEMBER = re.compile(r"\n    (?:(?:private|protected|readonly|static|get|set) )*([\w$]+)")


def events_of(pi_package_dir: str) -> tuple[str, ...] | None:
    """The events that this Pi raises. None when its files do not tell."""
    types = text_or_empty(os.path.join(pi_package_dir, "dist/core/extensions/types.d.ts"))
    return tuple(re.findall(r'\n    on\(event: "(\w+)"', types)) or None


class ExtensionApi:
    def __init__(self, pi_package_dir: str | None) -> None:
        self._root = pi_package_dir and os.path.realpath(pi_package_dir)
        self.modules = _provided_modules(self._root) if self._root else {}
        self._exports: dict[str, Exported | None] = {}
        self._stars: dict[str, list[str | None]] = {}
        self._members: dict[str, frozenset[str] | None] = {}

    @property
    def is_known(self) -> bool:
        return bool(self.modules) and all(self.modules.values())

    def is_pis(self, specifier: str) -> bool:
        """Whether the package is one that Pi provides, whatever the subpath."""
        package = package_name_in(specifier)
        return package in self.modules or ALWAYS_PROVIDED.fullmatch(package) is not None

    def version_of(self, package: str) -> str | None:
        """None for a retired name, whose numbers are not those of the package behind it."""
        if not self._root or not self.is_pis(package) or package.startswith(_RETIRED_SCOPES):
            return None
        folder = find_package(package, self._root)
        return label_at(read_manifest(folder), "version") if folder else None

    def has_value(self, specifier: str, name: str) -> bool | None:
        """None when the files do not tell."""
        file = self.modules.get(specifier)
        if file is None:
            return None
        if name in ("default", "__esModule") or (answer := self._search(file, name, types=False)):
            return True
        # The loader also looks a name up on the default export, which only running it would show.
        exports = self._exports_of(file)
        return None if exports and "default" in exports.names else answer

    def declares(self, specifier: str, name: str) -> bool:
        """Whether the module's type declarations export the name, as a type or as a value."""
        file = self.modules.get(specifier)
        return file is not None and bool(self._search(file, name, types=True))

    def members(self, holder: str) -> frozenset[str] | None:
        """The members of `pi`, `ctx`, `ctx.ui` and the like. None when the files do not tell."""
        if not self._root or holder not in _OBJECTS:
            return None
        if holder not in self._members:
            file, types = _OBJECTS[holder]
            text = text_or_empty(os.path.join(self._root, "dist/core", file))
            self._members[holder] = _declared_members(text, types)
        return self._members[holder]

    def once_had(self, name: str, holder: str = "") -> bool:
        """Whether Pi's changelog tells of a removal, and quotes the name as code in that line."""
        quoted = re.compile(rf"[`./]{re.escape(name)}[`(.]")
        owner = holder.rpartition(".")[2].lower()
        lines = (line for line in self._changelog if name in line and owner in line.lower())
        return any(quoted.search(line) and _REMOVAL.search(line) for line in lines)

    @cached_property
    def _changelog(self) -> list[str]:
        data = _bytes_or_empty(os.path.join(self._root, "CHANGELOG.md")) if self._root else b""
        return data.decode(errors="replace").split("\n")

    def _search(self, file: str, name: str, *, types: bool) -> bool | None:
        modules: list[str | None] = [file]
        answer: bool | None = False
        for module in modules:
            path = re.sub(r"\.(m?)js$", r".d.\1ts", module) if module and types else module
            if not module or not path or (exports := self._exports_of(path)) is None:
                answer = None
            elif name in exports.names:
                return True
            else:
                if path not in self._stars:
                    self._stars[path] = [_beside(star, module) for star in exports.stars]
                modules += (star for star in self._stars[path] if star not in modules)
        return answer

    def _exports_of(self, file: str) -> Exported | None:
        if file not in self._exports:
            self._exports[file] = exported_by(_bytes_or_empty(file))
        return self._exports[file]


def _beside(specifier: str, module: str) -> str | None:
    """Declarations name `./x.ts` where the code beside them names `./x.js`."""
    return resolve(re.sub(r"\.(m?)ts$", r".\1js", specifier), module)


def _bytes_or_empty(path: str) -> bytes:
    try:
        return read_source(path)
    except (OSError, TooLargeError):
        return b""


def _declared_members(text: str, types: str) -> frozenset[str] | None:
    declaration = rf"\nexport (?:interface|declare class) ({types})\b(.*)\{{((?:\n[ /].*)*)"
    declared = re.findall(declaration, text)
    parents = {name for _, head, _ in declared for name in re.findall(r"(?:extends|,) (\w+)", head)}
    if not declared or not parents <= {name for name, _, _ in declared}:
        return None
    return _OF_EVERY_OBJECT.union(*(_MEMBER.findall(body) for _, _, body in declared))


def _provided_modules(pi_package_dir: str) -> dict[str, str | None]:
    """Each specifier that Pi answers itself, and the file behind it."""
    for table in _TABLES:
        path = os.path.realpath(os.path.join(pi_package_dir, table))
        text = text_or_empty(path)
        if listing := re.search(r"VIRTUAL_MODULES = \{([^}]*)\}", text):
            imported = re.findall(r'import \* as (\w+) from "([^"]+)"', text)
            files = {variable: resolve(source, path) for variable, source in imported}
            pairs = re.findall(r'(?m)^\s*"?([\w@/.-]+)"?: (\w+),?\s*$', listing[1])
            return {specifier: files.get(variable) for specifier, variable in pairs}
    return {}
