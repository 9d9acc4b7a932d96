"""From a bundle of any released format to today's facts.

A fact that a later format adds has a default, which stands for unknown, and needs nothing here.
One that it renames gets a row in `RENAMED`. tests/bundle/test_migration.py holds every field of
each released schema against today's, so a rename without a row fails there.
"""

from typing import Any

# By format, what the next one renamed: the dotted path of a fact, and its new last name.
# `*` stands for each item of a list, as in "install.probe.tools.*.owner".
RENAMED: dict[int, dict[str, str]] = {1: {}}


def migrate(document: dict[str, Any]) -> None:
    """In place. What has the wrong shape is left for validation to name."""
    for version, renamed in RENAMED.items():
        if version >= document["format_version"]:
            for path, new_name in renamed.items():
                _rename(document, path.split("."), new_name)


def _rename(holder: object, path: list[str], new_name: str) -> None:
    name, *rest = path
    if name == "*" and isinstance(holder, list):
        for item in holder:
            _rename(item, rest, new_name)
    elif isinstance(holder, dict) and name in holder:
        if rest:
            _rename(holder[name], rest, new_name)
        else:
            holder[new_name] = holder.pop(name)
