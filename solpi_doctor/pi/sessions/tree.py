"""The tree that a session's entries form through `parentId`."""

from array import array
from collections.abc import Sequence
from functools import cached_property

from solpi_doctor.pi.sessions.entry_fields import Fields

ROOT = 0


class SessionTree:
    """Nodes are numbered in the order added, so a parent always comes before its children."""

    def __init__(self) -> None:
        self.parents = [ROOT]
        self.has_lost_entries = False
        self._nodes: dict[str, int] = {}

    def add(self, entry: Fields) -> int:
        node = len(self.parents)
        parent_id, entry_id = entry.get("parentId", ""), entry.get("id")
        parent = ROOT if parent_id is None else self._nodes.get(str(parent_id))
        if parent is None:
            # It was on a damaged line, which most likely followed the last entry.
            parent = node - 1
            self.has_lost_entries |= bool(parent_id)
        self.parents.append(parent)
        if isinstance(entry_id, str):
            self._nodes[entry_id] = node
        return node

    @property
    def leaf(self) -> int:
        """Where Pi would resume."""
        return len(self.parents) - 1

    def span(self, node: int) -> range:
        """The node's subtree as positions of a depth-first walk; the first is its own.

        Ask only once every entry has been added.
        """
        starts, sizes = self._walk
        return range(starts[node], starts[node] + sizes[node])

    def is_active(self, node: int) -> bool:
        return self.span(self.leaf).start in self.span(node)

    @cached_property
    def _walk(self) -> tuple[Sequence[int], Sequence[int]]:
        sizes = array("q", [1]) * len(self.parents)
        for node in range(self.leaf, ROOT, -1):
            sizes[self.parents[node]] += sizes[node]
        starts, next_free = array("q", [0]), array("q", [1])
        for node in range(1, len(sizes)):
            parent = self.parents[node]
            starts.append(next_free[parent])
            next_free.append(next_free[parent] + 1)
            next_free[parent] += sizes[node]
        return starts, sizes
