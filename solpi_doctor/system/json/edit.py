"""Changing one thing in a JSON text, and keeping its layout, line ends and key order.

Each function takes a valid text, and raises LookupError when a key or an item is not there.
"""

import json
import re
from collections.abc import Sequence

from solpi_doctor.system.json.locator import Member, outline

KeyPath = Sequence[str | int]


def with_value(text: str, keys: KeyPath, value: object) -> str:
    """Objects on the way to the key are made where they are missing."""
    if member := outline(text).find(*keys):
        return text[: member.value_start] + _spelled(value) + text[member.end :]
    *parents, last = keys
    parent = outline(text).find(*parents)
    if parent is None or text[parent.value_start] != "{":
        if not parents:
            raise LookupError("the document is not an object")
        return with_value(text, parents, {last: value})
    return _with_last_child(text, parent, f"{_spelled(last)}: {_spelled(value)}")


def with_item(text: str, keys: KeyPath, value: object) -> str:
    """The list at `keys` gets `value` at its end, and is made if there is none."""
    parent = outline(text).find(*keys)
    if parent is None or text[parent.value_start] != "[":
        return with_value(text, keys, [value])
    return _with_last_child(text, parent, _spelled(value))


def with_value_in_list(text: str, keys: KeyPath) -> str:
    member = _member(text, keys)
    start, end = member.value_start, member.end
    return f"{text[:start]}[{text[start:end]}]{text[end:]}"


def with_key_renamed(text: str, keys: KeyPath, name: str) -> str:
    text = without_overridden(text, keys)
    member = _member(text, keys)
    key_end = text.rindex('"', member.start, member.value_start) + 1
    return text[: member.start] + _spelled(name) + text[key_end:]


def without_member(text: str, keys: KeyPath) -> str:
    """A key that stands twice goes twice, or its earlier value would take effect."""
    text = without_overridden(text, keys)
    return _without(text, _member(text, keys[:-1]), _member(text, keys))


def without_overridden(text: str, keys: KeyPath) -> str:
    """Of a key that stands more than once, only the use that counts is left."""
    parent, member = _member(text, keys[:-1]), _member(text, keys)
    while member.overrides:
        member = member.overrides
        text = _without(text, parent, member)
    return text


def with_item_moved(text: str, keys: KeyPath, index: int, new_index: int) -> str:
    items = list((_member(text, keys).children or {}).values())
    spellings = [text[item.start : item.end] for item in items]
    spellings.insert(new_index, spellings.pop(index))
    for item, spelling in reversed(list(zip(items, spellings, strict=True))):
        text = text[: item.start] + spelling + text[item.end :]
    return text


def _member(text: str, keys: KeyPath) -> Member:
    member = outline(text).find(*keys)
    if member is None:
        raise LookupError(f"there is no {'.'.join(map(str, keys))}")
    return member


def _without(text: str, parent: Member, member: Member) -> str:
    if comma := re.compile(r"\s*,\s*").match(text, member.end):
        return text[: member.start] + text[comma.end() :]
    before = text[: member.start].rstrip()
    if before.endswith(","):
        return before[:-1] + text[member.end :]
    return text[: parent.value_start + 1] + text[parent.end - 1 :]


def _with_last_child(text: str, parent: Member, spelling: str) -> str:
    if not parent.children:
        inside = text[parent.value_start + 1 : parent.end - 1]
        lead = f"{inside}  " if "\n" in inside else ""
        return text[: parent.value_start + 1] + lead + spelling + text[parent.value_start + 1 :]
    last = max(parent.children.values(), key=lambda child: child.start)
    lead = text[len(text[: last.start].rstrip()) : last.start]
    return f"{text[: last.end]},{lead or ' '}{spelling}{text[last.end :]}"


def _spelled(value: object) -> str:
    # JSON can hold half of a surrogate pair, which only an escape can spell.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
