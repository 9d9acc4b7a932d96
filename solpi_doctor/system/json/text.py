"""JSON as JavaScript's `JSON.parse` reads it."""

import json
from typing import Any, NoReturn

from solpi_doctor.system.limits import JSON_DEPTH, TooLargeError

_EXACT_DIGITS = 15
_EXACT_INTEGER = 2**53
# Up to this length, counting brackets is quicker than walking the value.
_SHORT_TEXT = 4096
_TOO_DEEP = f"nested deeper than the limit of {JSON_DEPTH} levels"


def _integer(digits: str) -> int | float:
    if len(digits) <= _EXACT_DIGITS:
        return int(digits)
    rounded = float(digits)
    return int(rounded) if abs(rounded) <= _EXACT_INTEGER else rounded


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


_decode = json.JSONDecoder(parse_int=_integer, parse_constant=_refuse).decode


def parse_json(text: str) -> Any:
    """The value, with numbers rounded to doubles. Raises ValueError or TooLargeError."""
    try:
        value = _decode(text)
    except RecursionError:
        raise TooLargeError(_TOO_DEEP) from None
    if len(text) <= _SHORT_TEXT and text.count("{") + text.count("[") <= JSON_DEPTH:
        return value
    level: list[Any] = [[value]]
    for _ in range(JSON_DEPTH + 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return value
    raise TooLargeError(_TOO_DEEP)


def json_type(value: object) -> str:
    """The name that JSON Schema has for the type of a parsed value."""
    names = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}
    return names.get(type(value), "number")
