"""Settings whose type harms Pi. It checks few of them, so it crashes on them or misreads them.

Every other setting in Pi's schema was given each wrong JSON type, and real Pi carried on.
"""

import functools
import math
import operator
import os
import re
from collections.abc import Iterator
from typing import Any, Literal

from solpi_doctor.pi import versions
from solpi_doctor.pi.manifest import RESOURCE_KEYS, texts_at, value_at
from solpi_doctor.pi.setting_conversion import Keys, converted
from solpi_doctor.system.model import Frozen

Harm = Literal["crash", "terminal-crash", "no-prompts", "no-tools", "searches", "misread"]

_TOKEN_COUNTS = ("reserveTokens", "keepRecentTokens")
_LARGEST_SAFE_INTEGER = 2**53 - 1
_PROXY = re.compile(r"(?i)\s*(?:$|(?:https?|socks5?):)")


class WrongShape(Frozen):
    """Never holds the value, unless that is a number in quotes."""

    keys: Keys
    wanted: str
    harm: Harm = "crash"
    # One string where a list of them is wanted.
    lacks_brackets: bool = False
    quoted_number: int | None = None
    # Whether `converted` can tell what the value was meant to be.
    is_convertible: bool = False
    # Null, false, 0 or empty, so that it names nothing.
    is_blank: bool = False

    @property
    def name(self) -> str:
        return spelled_keys(self.keys)


def spelled_keys(keys: Keys) -> str:
    steps = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
    return "".join(steps).removeprefix(".")


def wrong_shapes(
    values: dict[str, Any], pi_version: str | None, *, is_project: bool = False
) -> Iterator[WrongShape]:
    for shape in _of_settings(values, pi_version, is_project=is_project):
        value = functools.reduce(operator.getitem, shape.keys, values)  # type: ignore[arg-type]
        is_convertible = converted(shape.keys, value) is not None
        yield shape.but(is_convertible=is_convertible, is_blank=not value)


def _of_settings(
    values: dict[str, Any], pi_version: str | None, *, is_project: bool
) -> Iterator[WrongShape]:
    yield from _of_packages(values.get("packages"))
    for key in RESOURCE_KEYS:
        yield from _of_paths(key, values.get(key), pi_version)
    yield from _of_tools(values, pi_version)
    yield from _of_timeouts(values)
    if isinstance(values.get("enabledModels"), list):
        yield from _of_items(("enabledModels",), values["enabledModels"])
    for key in ("sessionDir", "shellPath"):
        if _is_truthy(values.get(key)) and not isinstance(values[key], str):
            yield WrongShape(keys=(key,), wanted="a string")
    seen = values.get("lastChangelogVersion")
    if _is_truthy(seen) and not isinstance(seen, str):
        yield WrongShape(keys=("lastChangelogVersion",), wanted="a string", harm="terminal-crash")
    if not is_project:
        yield from _of_proxy(values.get("httpProxy"))
    if versions.at_least(pi_version, versions.CHECKS_COMPACTION_SETTINGS):
        yield from _of_compaction(values)


def is_count(value: object) -> bool:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return False
    return 0 <= value <= _LARGEST_SAFE_INTEGER and value == int(value)


def _is_truthy(value: object) -> bool:
    """As in JavaScript."""
    return isinstance(value, list | dict) or bool(value)


def _no_list(keys: Keys, value: object, harm: Harm = "crash") -> WrongShape:
    return WrongShape(keys=keys, wanted="a list", harm=harm, lacks_brackets=isinstance(value, str))


def _of_items(keys: Keys, items: list[object]) -> Iterator[WrongShape]:
    for index, item in enumerate(items):
        if not isinstance(item, str):
            yield WrongShape(keys=(*keys, index), wanted="a string")


def _of_packages(entries: object) -> Iterator[WrongShape]:
    if not isinstance(entries, list | None):
        yield _no_list(("packages",), entries)
        return
    for index, entry in enumerate(entries or ()):
        if isinstance(entry, str):
            continue
        if not isinstance(value_at(entry, "source"), str):
            wanted = 'a string, or an object with a "source"'
            yield WrongShape(keys=("packages", index), wanted=wanted)
        elif "extensions" in entry and texts_at(entry, "extensions") is None:
            shape = _no_list(("packages", index, "extensions"), entry["extensions"], "misread")
            yield shape.but(wanted="a list of strings")


def _of_paths(key: str, entries: object, pi_version: str | None) -> Iterator[WrongShape]:
    if isinstance(entries, list):
        yield from _of_items((key,), entries)
    elif key == "skills" and isinstance(entries, dict):
        # The old form, which Pi migrates.
        if isinstance(folders := entries.get("customDirectories"), list):
            yield from _of_items((key, "customDirectories"), folders)
    elif not isinstance(entries, str | None):
        yield _no_list((key,), entries)
    elif key == "extensions" and entries is not None:
        crashes = versions.at_least(pi_version, versions.HAS_BUILTIN_EXTENSIONS)
        yield _no_list((key,), entries, "crash" if crashes else "misread")
    elif entries and not set(entries).isdisjoint("/~"):
        yield _no_list((key,), entries, "searches")


def _of_tools(values: dict[str, Any], pi_version: str | None) -> Iterator[WrongShape]:
    tools = values.get("defaultTools", [])
    if isinstance(tools, list):
        return
    if versions.at_least(pi_version, versions.HAS_TOOL_MODIFIERS):
        yield _no_list(("defaultTools",), tools, "no-tools")
    elif _is_truthy(tools):
        yield _no_list(("defaultTools",), tools, "no-tools" if isinstance(tools, str) else "crash")


def _of_timeouts(values: dict[str, Any]) -> Iterator[WrongShape]:
    wanted = 'a number of milliseconds, or "disabled"'
    if not _is_timeout(values.get("httpIdleTimeoutMs", 0)):
        yield WrongShape(keys=("httpIdleTimeoutMs",), wanted=wanted)
    if not _is_timeout(values.get("websocketConnectTimeoutMs", 0)):
        yield WrongShape(keys=("websocketConnectTimeoutMs",), wanted=wanted, harm="no-prompts")
    keys = ("retry", "provider", "timeoutMs")
    if (timeout := value_at(values, *keys)) is not None:
        yield from _of_count(keys, timeout)


def _is_timeout(value: Any) -> bool:
    if isinstance(value, str) and value.strip().lower() == "disabled":
        return True
    try:
        return not isinstance(value, bool) and 0 <= float(value) < math.inf
    except (TypeError, ValueError, OverflowError):
        return False


def _of_count(keys: Keys, value: object) -> Iterator[WrongShape]:
    if not is_count(value):
        is_quoted = isinstance(value, str) and re.fullmatch("[0-9]{1,9}", value)
        number = int(str(value)) if is_quoted else None
        wanted = "a whole number, 0 or more"
        yield WrongShape(keys=keys, wanted=wanted, harm="no-prompts", quoted_number=number)


def _of_compaction(values: dict[str, Any]) -> Iterator[WrongShape]:
    """Of the overrides, Pi reads only those of the model in use."""
    model = f"{values.get('defaultProvider')}/{values.get('defaultModel')}"
    for keys in (("compaction",), ("compaction", "modelOverrides", model)):
        counts = value_at(values, *keys)
        if isinstance(counts, dict):
            for key in _TOKEN_COUNTS:
                yield from _of_count((*keys, key), counts.get(key, 0))


def _of_proxy(proxy: object) -> Iterator[WrongShape]:
    variables = {name.upper() for name in os.environ}
    is_overruled = {"HTTP_PROXY", "HTTPS_PROXY"} <= variables
    if not isinstance(proxy, str | None):
        yield WrongShape(keys=("httpProxy",), wanted="a string")
    elif proxy and not _PROXY.match(proxy) and not is_overruled:
        yield WrongShape(keys=("httpProxy",), wanted="a URL that starts with http:// or https://")
