"""From a bundle of any released format to today's."""

from typing import Any

Document = dict[str, Any]


def migrated(document: Document) -> Document:
    """Each step knows only its own format and the next, so a fact can be renamed in one place."""
    for step in _STEPS[document["format_version"] - 1 :]:
        document = step(document)
    return document


def _from_format_1(document: Document) -> Document:
    """What format 2 added has a default, which stands for unknown."""
    return document | {"format_version": 2}


_STEPS = (_from_format_1,)
