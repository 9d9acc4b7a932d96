"""The tree that a session's entries form through `parentId`."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable

ROOT = 0


class SessionTree:
    """Nodes are numbered in the order added, so a parent always comes before its children."""

    def __init__(self) -> None:
        self.parents = [ROOT]
        self.has_lost_entries = False
        self._nodes: dict[str, int] = {}
        self._starts = array("q")
        self._sizes = array("q")

    def add(self, entry_id: str, parent_id: str | None) -> int:
        node = len(self.parents)
        parent = ROOT if parent_id is None else self._nodes.get(parent_id)
        if parent is None:
            # It was on a damaged line, which most likely followed the last entry.
            parent = node - 1
            self.has_lost_entries |= bool(parent_id)
        self.parents.append(parent)
        if entry_id:
            self._nodes[entry_id] = node
        return node

    @property
    def leaf(self) -> int:
        """Where Pi would resume."""
        return len(self.parents) - 1

    def span(self, node: int) -> range:
        """The node's subtree as positions of a depth-first walk; the first is its own."""
        if len(self._starts) != len(self.parents):
            self._walk()
        return range(self._starts[node], self._starts[node] + self._sizes[node])

    def is_active(self, node: int) -> bool:
        """Whether the node is on the branch that Pi would resume."""
        return self.span(self.leaf).start in self.span(node)

    def _walk(self) -> None:
        sizes = array("q", [1]) * len(self.parents)
        for node in range(self.leaf, ROOT, -1):
            sizes[self.parents[node]] += sizes[node]
        starts, next_free = array("q", [0]), array("q", [1])
        for node in range(1, len(sizes)):
            parent = self.parents[node]
            starts.append(next_free[parent])
            next_free.append(next_free[parent] + 1)
            next_free[parent] += sizes[node]
        self._starts, self._sizes = starts, sizes


class NodeSet:
    """Some nodes of a tree, kept in the order of its walk, where a subtree is one stretch."""

    def __init__(self, tree: SessionTree, nodes: Iterable[int]) -> None:
        self._tree = tree
        self._positions = sorted(tree.span(node).start for node in nodes)

    def has_one_below(self, node: int) -> bool:
        subtree = self._tree.span(node)
        following = bisect_right(self._positions, subtree.start)
        return following < len(self._positions) and self._positions[following] in subtree
