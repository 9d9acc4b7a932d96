"""Collecting objects from many sources, each file once."""

from collections import defaultdict
from collections.abc import Iterable

from solpi_doctor.solpi.archive.facts import ObjectFacts, Unlisted
from solpi_doctor.solpi.storage import Kind

# Enough for any report that shows its objects one by one.
_ALWAYS_LISTED = 100


class ObjectCopies:
    """A fork and its parent both cite the parent's reducer archives. A failure always stands.

    Without `list_sound`, only the path and size of most sound objects are kept.
    """

    def __init__(self, *, list_sound: bool) -> None:
        self._list_sound = list_sound
        self._listed: dict[str, ObjectFacts] = {}
        self._first_sound: dict[Kind, ObjectFacts] = {}
        self._counted: defaultdict[Kind, dict[str, int]] = defaultdict(dict)

    def add(self, copies: Iterable[ObjectFacts]) -> None:
        for copy in copies:
            counted = self._counted[copy.kind]
            if earlier := self._listed.get(copy.path):
                self._listed[copy.path] = max(earlier, copy, key=_weight)
            elif copy.integrity == "failed":
                self._listed[copy.path] = copy
                counted.pop(copy.path, None)
            elif copy.path in counted or self._may_count(copy):
                counted[copy.path] = copy.bytes or 0
                self._first_sound.setdefault(copy.kind, copy)
            else:
                self._listed[copy.path] = copy

    def listed(self) -> tuple[ObjectFacts, ...]:
        return tuple(self._listed.values())

    def unlisted(self) -> tuple[Unlisted, ...]:
        return tuple(
            Unlisted(like=self._first_sound[kind], count=len(sizes), bytes=sum(sizes.values()))
            for kind, sizes in self._counted.items()
            if sizes
        )

    def _may_count(self, copy: ObjectFacts) -> bool:
        if self._list_sound or len(self._listed) < _ALWAYS_LISTED:
            return False
        return copy.integrity == "verified" and not copy.sidecar_problems


def _weight(copy: ObjectFacts) -> tuple[bool, int, bool]:
    return copy.integrity == "failed", len(copy.witnesses), not copy.inherited
