"""The identifiers of some code. Its strings and comments are none: they can hold a password."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice

from solpi_doctor.pi.manifest import nearest_package, value_at
from solpi_doctor.pi.source.text import occurrences, read_source
from solpi_doctor.system.limits import MIB, TooLargeError

_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_MOST_BYTES = 8 * MIB
_MOST_LISTED = 2000
_SHORTEST_STRING = 4
_DEPENDENCIES = ("dependencies", "peerDependencies", "optionalDependencies", "devDependencies")


class CodeNames:
    """Reads nothing until it is asked, and parses only a file that holds the word."""

    def __init__(self, places: Iterable[str]) -> None:
        """`places` are files and folders. The first ones count, up to a bound on bytes."""
        self._places = tuple(places)

    def __contains__(self, word: str) -> bool:
        if word in self._packages:
            return True
        if not word.replace("$", "_").isidentifier():
            return False
        name = word.encode()
        holders = (file for file in self._sources.items() if any(occurrences(file[1], name)))
        return any(name in _identifiers(path, data) for path, data in holders)

    def string_that_opens(self, text: str) -> str:
        """The longest string of the code, up to its first placeholder, with which `text` begins.

        One word alone could be anyone's, so it counts only if it is all of the text.
        """
        whole = text.encode(errors="replace")
        start = re.escape(whole[:_SHORTEST_STRING])
        quoted = re.compile(rb"""(["'`])(?=%b)((?:(?!\1|\$\{)[^\\\n])+)""" % start)
        strings = (found[2] for data in self._sources.values() for found in quoted.finditer(data))
        fitting = (
            one for one in strings if one == whole or (b" " in one and whole.startswith(one))
        )
        return max(fitting, key=len, default=b"").decode(errors="replace")

    @cached_property
    def _packages(self) -> set[str]:
        """The packages that the code belongs to, and those that they depend on."""
        names: set[str] = set()
        for folder in filter(os.path.isdir, self._places):
            if found := nearest_package(os.path.join(folder, "package.json")):
                # A package calls itself, and its files, by the short forms of its name.
                unscoped = found[1]["name"].rpartition("/")[2]
                names.update((found[1]["name"], unscoped, unscoped.removeprefix("pi-")))
                for listed in (value_at(found[1], key) for key in _DEPENDENCIES):
                    names.update(listed if isinstance(listed, dict) else ())
        return names

    @cached_property
    def _sources(self) -> dict[str, bytes]:
        sources: dict[str, bytes] = {}
        room = _MOST_BYTES
        for place in self._places:
            for path in filter(_SCRIPT.search, islice(_paths_at(place), _MOST_LISTED)):
                if room <= 0:
                    return sources
                with suppress(OSError, ValueError, TooLargeError):
                    if path not in sources:
                        sources[path] = read_source(path)
                        room -= len(sources[path])
        return sources


def _paths_at(place: str) -> Iterator[str]:
    yield place
    for folder, folders, files in os.walk(place):
        folders[:] = sorted(name for name in folders if name != "node_modules" and name[0] != ".")
        yield from (os.path.join(folder, name) for name in ("", *sorted(files)))


@lru_cache(maxsize=256)
def _identifiers(path: str, data: bytes) -> frozenset[bytes]:
    # The parser is slow to import, and most runs have no error to quote.
    from solpi_doctor.pi.source.syntax import identifiers_of, parse

    script = parse(path, data)
    # After a quote that is never closed, the words of a string look like code.
    return frozenset(() if script.root.has_error else identifiers_of(script))
