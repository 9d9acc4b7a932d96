"""What the staged Pi's extensions were given to read, and so might quote in an error."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.model_files import MODELS
from solpi_doctor.solpi.config.file import CONFIG_NAME, REDUCER
from solpi_doctor.stage.contents import LARGEST_COPY, data_files
from solpi_doctor.stage.credentials import parsed_leniently
from solpi_doctor.stage.journal import Journal
from solpi_doctor.system.files import read_small
from solpi_doctor.system.json.locator import STRING
from solpi_doctor.system.limits import TooLargeError

_SHORTEST = 6
_SHORTEST_WORD = 8
# In Pi's and SoL-Pi's own files, the keys whose values name what a diagnosis is about.
_NAMING_KEYS = {
    "settings.json": (
        "packages", "extensions", "defaultProvider", "defaultModel", "enabledModels",
        "defaultTools", "defaultThinkingLevel", "theme",
    ),
    MODELS: ("id", "name", "api"),
    CONFIG_NAME: (f"{REDUCER}Provider", f"{REDUCER}Model"),
}  # fmt: skip
_ASSIGNMENT = re.compile(r"""(?:export )?["']?[\w.$-]+["']?\s*[:=](?!//)\s*""")
_QUOTED_VALUE = re.compile(rf"({STRING}|'[^']*')(\s*:)?")
_URL = re.compile(r"\w+://(?:(?P<login>[^/]*)@)?[^/?#]*(?P<rest>\S*)")
_VERSION = re.compile(r"[v^~>=<]*\d+(?:\.\d+){1,2}")


def quotable_strings(real: Locations, journal: Journal) -> set[str]:
    """Read from the real files, since an extension may have changed or removed its copy."""
    values: set[str] = set()
    for folder in (real.agent_dir, real.project_dir):
        for file in data_files(folder, real.agent_dir):
            is_pis = os.path.dirname(file) == folder
            values.update(_values_of(file, os.path.basename(file) if is_pis else ""))
    for entry in journal.of_type("lent"):
        values.update(_values_of(entry["real"]))
    return _quotable(values) | quotable_variables()


def quotable_variables() -> set[str]:
    return _quotable(os.environ.values())


def _quotable(values: Iterable[str]) -> set[str]:
    parts = {part for value in values for part in _parts_of(value) if _could_be_secret(part)}
    return {spelling for part in parts for spelling in _spellings(part)}


def _values_of(file: str, pis_name: str = "") -> Iterator[str]:
    with suppress(OSError, TooLargeError):
        text = read_small(file, LARGEST_COPY).decode("utf-8-sig", "replace")
        document = parsed_leniently(text)
        if document is None:
            yield from _in_lines(text)
        else:
            yield from _in_document(document, _NAMING_KEYS.get(pis_name, ()))


def _in_document(value: Any, skipped: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in skipped]
    if isinstance(value, list):
        for item in value:
            yield from _in_document(item, skipped)
    else:
        yield str(value)


def _in_lines(text: str) -> Iterator[str]:
    """YAML, TOML, INI, broken JSON, prose, or a key that has a file to itself."""
    for line in text.splitlines():
        line = line.strip().removeprefix("- ")
        name = _ASSIGNMENT.match(line)
        value = line[name.end() :] if name else line
        yield value.partition(" #")[0].strip(" ,;\"'")
        yield from (quoted[1:-1] for quoted, colon in _QUOTED_VALUE.findall(value) if not colon)


def _parts_of(value: str) -> Iterator[str]:
    """An error may quote only the token of "Bearer TOKEN". A URL's host may be shown."""
    if url := _URL.fullmatch(value):
        yield from map(unquote, re.split(r"[/?&=#:]", f"{url['login'] or ''}/{url['rest']}"))
        return
    yield value
    for word in re.findall(r"[\w+.~-]{8,}", value):
        if re.search(r"\d", word) and re.search(r"[A-Za-z]", word):
            yield word.rstrip(".")


def _could_be_secret(text: str) -> bool:
    folder = os.path.dirname(text)
    is_path = os.path.isabs(text) and folder != os.path.dirname(folder) and os.path.isdir(folder)
    shortest = _SHORTEST_WORD if text.isalpha() else _SHORTEST
    return len(text) >= shortest and not is_path and not _VERSION.fullmatch(text)


def _spellings(text: str) -> tuple[str, ...]:
    escaped = json.dumps(text, ensure_ascii=False)[1:-1]
    return text, escaped, quote(text, safe="!*'()", errors="replace")
