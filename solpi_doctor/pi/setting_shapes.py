"""Settings of the wrong type. Pi does not check them, so it crashes on them or misreads them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from solpi_doctor.pi.manifest import texts_at, value_at
from solpi_doctor.pi.versions import HAS_BUILTIN_EXTENSIONS, at_least

_PATH_LISTS = ("extensions", "skills", "prompts", "themes")


class WrongShape(NamedTuple):
    keys: tuple[str | int, ...]
    wanted: str
    is_fatal: bool = True

    @property
    def name(self) -> str:
        steps = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.keys)
        return "".join(steps).removeprefix(".")


def wrong_shapes(values: dict[str, Any], pi_version: str | None) -> Iterator[WrongShape]:
    yield from _of_packages(values.get("packages"))
    for key in _PATH_LISTS:
        entries = values.get(key)
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            if not isinstance(entry, str):
                yield WrongShape((key, index), "a string")
    if not isinstance(values.get("extensions"), list | None):
        yield WrongShape(("extensions",), "a list", at_least(pi_version, HAS_BUILTIN_EXTENSIONS))
    if values.get("sessionDir") and not isinstance(values["sessionDir"], str):
        yield WrongShape(("sessionDir",), "a string")
    if not isinstance(values.get("httpProxy"), str | None):
        yield WrongShape(("httpProxy",), "a string")


def _of_packages(entries: object) -> Iterator[WrongShape]:
    if not isinstance(entries, list | None):
        yield WrongShape(("packages",), "a list")
        return
    for index, entry in enumerate(entries or ()):
        if isinstance(entry, str):
            continue
        if not isinstance(value_at(entry, "source"), str):
            yield WrongShape(("packages", index), 'a string, or an object with a "source"')
        elif "extensions" in entry and texts_at(entry, "extensions") is None:
            yield WrongShape(("packages", index, "extensions"), "a list of strings", False)
