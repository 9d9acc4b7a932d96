"""Collecting objects from many sources, each file once."""

import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator

from solpi_doctor.solpi.archive.facts import ObjectFacts, Unlisted
from solpi_doctor.solpi.storage import Kind

# Enough for any report that shows its objects one by one.
_ALWAYS_LISTED = 100
_PACKED_TOGETHER = 500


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


class PackedCopies:
    """What ObjectCopies would list with `list_sound`, compressed, and only to be iterated."""

    def __init__(self) -> None:
        self._packs: list[bytes] = []
        self._unpacked: list[ObjectFacts] = []
        self._weights: dict[str, int] = {}
        self._replacements: dict[str, bytes] = {}

    def add(self, copies: Iterable[ObjectFacts]) -> None:
        for copy in copies:
            weight = _weight(copy)
            if copy.path not in self._weights:
                self._weights[copy.path] = weight
                self._append(copy)
            elif weight > self._weights[copy.path]:
                self._weights[copy.path] = weight
                self._replacements[copy.path] = _packed([copy])

    def __iter__(self) -> Iterator[ObjectFacts]:
        for pack in (*self._packs, _packed(self._unpacked)):
            for copy in _unpacked(pack):
                replacement = self._replacements.get(copy.path)
                yield _unpacked(replacement)[0] if replacement else copy

    def _append(self, copy: ObjectFacts) -> None:
        self._unpacked.append(copy)
        if len(self._unpacked) == _PACKED_TOGETHER:
            self._packs.append(_packed(self._unpacked))
            self._unpacked.clear()


def _packed(copies: list[ObjectFacts]) -> bytes:
    return zlib.compress(pickle.dumps(copies), level=1)


def _unpacked(pack: bytes) -> list[ObjectFacts]:
    copies: list[ObjectFacts] = pickle.loads(zlib.decompress(pack))
    return copies


def _weight(copy: ObjectFacts) -> int:
    """A failure counts most, then each witness, then being the session's own."""
    return 100 * (copy.integrity == "failed") + 2 * len(copy.witnesses) + (not copy.inherited)
