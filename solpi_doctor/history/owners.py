"""Whose a file or a name is, by the extensions' files. Nothing is read until it is asked for."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, takewhile

from solpi_doctor.history.facts import Entry
from solpi_doctor.history.steps import Step, changed_at
from solpi_doctor.pi.foreign_text.allow_list import AllowList
from solpi_doctor.pi.inventory import Extension, Inventory
from solpi_doctor.pi.manifest import read_manifest, value_at
from solpi_doctor.pi.source.text import read_source
from solpi_doctor.pi.versions import BUILTIN_TOOLS
from solpi_doctor.system.files import is_within
from solpi_doctor.system.limits import MIB, TooLargeError
from solpi_doctor.system.secrets import scrub
from solpi_doctor.system.text import printable, shortened

_SCRIPT = re.compile(r"(?<!\.d)(?<!\.test)(?<!\.spec)\.[cm]?[jt]sx?$")
_DRAWS = re.compile(rb"\brender(?:\(|: *\()")
_PIS_OWN = re.compile(r"[/\\](?:@earendil-works|@mariozechner)[/\\](?:pi-|jiti)|\$bunfs|~BUN")
_NOT_RUN = ("node_modules", "test", "tests", "__tests__", "examples", "docs")
_MOST_FILES = 2000
_MOST_BYTES_EACH = 8 * MIB
_MOST_DEPENDENCIES = 300
_LONGEST_NAME = 100
_LONGEST_QUOTE = 240
_SHORTEST_PHRASE = 14
_MOST_PHRASE_WORDS = 40


def shown(name: str) -> str:
    """A name from a log, fit for a report."""
    return shortened(printable(scrub(name)), _LONGEST_NAME)


class Owners:
    """An answer is the path of an extension that loads, or None unless just one fits."""

    def __init__(self, inventory: Inventory, pi_folder: str | None = None) -> None:
        self._inventory, self._pi_folder = inventory, pi_folder

    def of_file(self, path: str) -> Extension | None:
        """It may be one that is turned off."""
        real = os.path.realpath(path)
        holders = [found for found, root in self._roots.items() if is_within(real, root)]
        # Some package managers give each version, and each machine, a folder of its own.
        holders = holders or [
            found
            for found, root in self._roots.items()
            if _npm_name(f"{root}/") == (_npm_name(path) or "")
        ]
        return max(holders, key=lambda found: _nearness(found, real), default=None)

    def is_pis(self, path: str) -> bool:
        """In a checkout of Pi, its packages lie side by side."""
        folder = self._pi_folder and os.path.dirname(self._pi_folder)
        is_in_checkout = folder and folder.endswith("packages") and is_within(path, folder)
        return bool(is_in_checkout or _PIS_OWN.search(path))

    def of_dependency(self, path: str) -> str | None:
        """For a file of a package that npm put beside the one that needs it."""
        inside = re.match(r"(.*?/node_modules)/((?:@[^/]+/)?[^/]+)/", path.replace("\\", "/"))
        if not inside:
            return None
        loading = self._inventory.loading
        return self._only(
            found for found in loading if inside[2] in _needs(self._roots[found], inside[1])
        )

    def of_command(self, name: str) -> str | None:
        return self._holder(_quoted(name, r"registerCommand\(\s*"))

    def of_tool(self, name: str) -> str | None:
        if name in BUILTIN_TOOLS:
            named = _quoted(name, r"\bname:\s*") + f"|create{name.title()}Tool".encode()
            return self._holder(named, beside=b"registerTool")
        return self._holder(_quoted(name, r"\bname:\s*")) or self._holder(
            _quoted(name), beside=b"registerTool"
        )

    def of_message(self, custom_type: str) -> str | None:
        return self._holder(_quoted(custom_type, r"\bcustomType:\s*")) or self._holder(
            _quoted(custom_type), beside=b"customType"
        )

    def of_provider(self, name: str) -> str | None:
        return self._holder(_quoted(name, r"registerProvider\(\s*")) or self._holder(
            _quoted(name, r"(?:=|\bid:)\s*"), beside=b"registerProvider"
        )

    def of_literal(self, text: str) -> str | None:
        return self._holder(_quoted(text))

    def of_code(self, code: str, beside: str = "") -> str | None:
        return self._holder(_escaped(code), beside.encode(errors="replace"))

    def of_words(self, text: str) -> str | None:
        """By the longest run of these words that some source holds."""
        words = text.split()[:_MOST_PHRASE_WORDS]
        best: tuple[int, str | None] = (_SHORTEST_PHRASE - 1, None)
        for start in range(len(words)):
            holders = list(self._sources.items())
            for end in range(start + 1, len(words) + 1):
                phrase = " ".join(words[start:end]).encode(errors="replace")
                holders = [holder for holder in holders if phrase in holder[1]]
                if not holders:
                    break
                if len(phrase) > best[0] and end - start > 1:
                    best = len(phrase), self._only(found for found, _ in holders)
        # A few words of a long text are in any large package.
        return best[1] if best[0] >= min(len(" ".join(words)) // 3, 20) else None

    def that_draw(self) -> tuple[str, ...]:
        """All that put lines of their own on the screen."""
        return tuple(found.path for found, code in self._sources.items() if _DRAWS.search(code))

    def entry(self, step: Step) -> Entry:
        finders: dict[str, Callable[[str], str | None]]
        finders = {"result": self.of_tool, "custom": self.of_message}
        name = step.name if step.kind in finders else ""
        owner = finders[step.kind](name) if name else None
        return Entry(
            id=shown(step.id),
            kind=step.kind,
            name=shown(name),
            line=step.line if step.log.has_start else None,
            at=step.at,
            owner=self.of_code("session_before_compact") if step.by_extension else owner,
            has_image=step.has_image,
            is_malformed=step.is_malformed,
        )

    def quote(self, text: str, owner: str | None = None, names: Iterable[str] = ()) -> str:
        """The names in the owner's code, and in Pi's API, are harmless."""
        extension = self._inventory.find(owner) if owner else None
        code = [self._roots[extension]] if extension else []
        if self._pi_folder:
            code.append(os.path.join(self._pi_folder, "dist", "core", "extensions"))
        return AllowList(names, code).quote(text, _LONGEST_QUOTE)

    def changed_at(self, extension: Extension) -> str:
        manifest = os.path.join(self._roots[extension], "package.json")
        return max(map(changed_at, (extension.real_path, manifest, *self._files[extension])))

    def _holder(self, pattern: bytes, beside: bytes = b"") -> str | None:
        search = re.compile(pattern).search
        sources = self._sources.items()
        return self._only(found for found, code in sources if beside in code and search(code))

    def _only(self, extensions: Iterable[Extension]) -> str | None:
        found = list(extensions)
        return found[0].path if len({self._roots[one] for one in found}) == 1 else None

    @cached_property
    def _roots(self) -> dict[Extension, str]:
        """The package, the folder of an index file, or else the file itself."""
        folders = {package.source: package.path for package in self._inventory.packages}
        roots = {}
        for extension in self._inventory.extensions:
            folder, name = os.path.split(extension.real_path)
            own = folder if name.startswith("index.") else extension.real_path
            if os.path.basename(own) in ("src", "dist"):
                own = os.path.dirname(own)
            roots[extension] = os.path.realpath(folders.get(extension.package or "", own))
        return roots

    @cached_property
    def _files(self) -> dict[Extension, list[str]]:
        """Each file of a package goes to the nearest of its extensions."""
        files: dict[Extension, list[str]] = {found: [] for found in self._inventory.extensions}
        for root in dict.fromkeys(map(self._roots.get, self._inventory.loading)):
            sharing = [found for found, own in self._roots.items() if own == root]
            for path in islice(_scripts(root or ""), _MOST_FILES):
                nearest = max((_nearness(found, path), -n) for n, found in enumerate(sharing))
                files[sharing[-nearest[1]]].append(path)
        return files

    @cached_property
    def _sources(self) -> dict[Extension, bytes]:
        return {
            found: b"\n".join(_contents(dict.fromkeys((found.real_path, *self._files[found]))))
            for found in self._inventory.loading
        }


def _npm_name(path: str) -> str | None:
    names = re.findall(r"(?<=/node_modules/)(?:@[^/]+/)?[^/]+(?=/)", path.replace("\\", "/"))
    return names[-1] if names else None


def _nearness(extension: Extension, path: str) -> tuple[int, bool]:
    pairs = zip(extension.real_path.split(os.sep), path.split(os.sep), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))), extension.enabled


def _escaped(text: str) -> bytes:
    return re.escape(text.encode(errors="replace"))


def _quoted(text: str, lead: str = "") -> bytes:
    return lead.encode() + b"[\"'`]" + _escaped(text) + b"[\"'`]"


def _scripts(root: str) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name not in _NOT_RUN and name[0] != ".")
        yield from (os.path.join(folder, name) for name in sorted(names) if _SCRIPT.search(name))


def _contents(paths: Iterable[str]) -> Iterator[bytes]:
    room = _MOST_BYTES_EACH
    for path in paths:
        if room <= 0:
            return
        with suppress(OSError, ValueError, TooLargeError):
            data = read_source(path)
            room -= len(data)
            yield data


def _needs(root: str, modules: str) -> set[str]:
    """The packages that this one depends on, directly or not."""
    needed: set[str] = set()
    folders = [root]
    while folders and len(needed) < _MOST_DEPENDENCIES:
        listed = value_at(read_manifest(folders.pop()), "dependencies")
        new = set(listed if isinstance(listed, dict) else ()) - needed
        needed |= new
        folders += (os.path.join(modules, name) for name in sorted(new))
    return needed
