"""What a setting of the wrong type was meant to be, where that is plain."""

import re
from contextlib import suppress

from solpi_doctor.system.json.text import parse_json
from solpi_doctor.system.limits import TooLargeError

Keys = tuple[str | int, ...]

_LISTS = ("packages", "extensions", "skills", "prompts", "themes", "defaultTools")
_ENTRY_KEYS = ("extensions", "skills", "prompts", "themes", "autoload")
_HOST_AND_PORT = re.compile(r"(?:\S+@)?(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::[0-9]{1,5})?/?")
_AMOUNT = re.compile(r"([0-9]{1,3}(?:[, _][0-9]{3}){1,2}|[0-9]{1,9}) ?([a-z]*)")
_TOKEN_UNITS = {"": 1, "k": 1000}
_TIME_UNITS = {"": 1, "ms": 1, "s": 1000, "m": 60_000, "min": 60_000}


def converted(keys: Keys, value: object) -> object:
    """None where only the user can say. A lone string that just lacks brackets is left too."""
    name = keys[-1]
    if name in _LISTS:
        return _as_list(str(name), value)
    if isinstance(value, list) and len(value) == 1:
        is_sound = isinstance(value[0], str) and (keys[0] != "httpProxy" or "://" in value[0])
        return converted(keys, value[0]) or (value[0] if is_sound else None)
    if keys[0] == "packages":
        return _as_package(value)
    if name == "httpProxy":
        return _as_proxy(value)
    if str(name).endswith("Tokens"):
        return _as_amount(value, _TOKEN_UNITS)
    if str(name).endswith("Ms"):
        return _as_amount(value, _TIME_UNITS)
    return None


def _as_list(name: str, value: object) -> list[object] | None:
    if name == "packages" and (entry := _as_package(value)):
        return [entry]
    if not isinstance(value, str):
        return None
    if value.lstrip().startswith("["):
        with suppress(ValueError, TooLargeError):
            return list(parse_json(value))
    # A path may hold a comma or a space. A tool's name and a remote source do not.
    words: list[object] = re.findall(r"[^,\s]+", value)
    are_sources = all(str(word).startswith(("npm:", "git:", "https://")) for word in words)
    is_several = name == "defaultTools" or (name == "packages" and are_sources)
    return words if is_several and words else None


def _as_package(entry: object) -> dict[str, object] | None:
    """An object with one string besides its filters, under whatever key."""
    if not isinstance(entry, dict):
        return None
    filters = {key: value for key, value in entry.items() if key in _ENTRY_KEYS}
    match [value for key, value in entry.items() if key not in filters]:
        case [str(source)] | [[str(source)]] if source:
            return {"source": source, **filters}
    return None


def _as_proxy(value: object) -> str | None:
    match value:
        case str() if _HOST_AND_PORT.fullmatch(value.strip()):
            return f"http://{value.strip()}"
        case {"host": str(host), "port": int(port), **others} if not others:
            return _as_proxy(f"{host}:{port}")
        case {"url": str(url), **others} if not others:
            return url if "://" in url else _as_proxy(url)
    return None


def _as_amount(value: object, units: dict[str, int]) -> int | None:
    if isinstance(value, int) and not isinstance(value, bool):
        value = str(value)
    amount = _AMOUNT.fullmatch(value.strip().lower()) if isinstance(value, str) else None
    if not amount or amount[2] not in units:
        return None
    return int(re.sub(r"\D", "", amount[1])) * units[amount[2]]
