"""The tree that a session's entries form through `parentId`."""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

ROOT = 0

_BUCKETS = 1 << 15


class SessionTree:
    """Nodes are numbered in the order added, so a parent always comes before its children."""

    def __init__(self) -> None:
        self.parents = array("i", [ROOT])
        self.has_lost_entries = False
        self._last_id = ""
        # Nearly every entry follows the last, so ids are indexed only when a branch asks for one.
        # A dict of a million ids would take 130 MB, and these arrays take 16.
        self._id_hashes = array("q", [0])
        self._nodes_by_bucket: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))
        self._last_indexed = ROOT
        self._starts = array("i")
        self._sizes = array("i")

    def add(self, entry_id: str, parent_id: str | None) -> int:
        node = len(self.parents)
        if parent_id is None:
            self.parents.append(ROOT)
        elif parent_id == self._last_id or not parent_id:
            self.parents.append(node - 1)
        else:
            self.parents.append(self._node_of(parent_id))
        self._last_id = entry_id
        self._id_hashes.append(hash(entry_id))
        return node

    def _node_of(self, entry_id: str) -> int:
        for node in range(self._last_indexed + 1, len(self._id_hashes)):
            self._nodes_by_bucket[self._id_hashes[node] % _BUCKETS].append(node)
        self._last_indexed = self.leaf
        wanted = hash(entry_id)
        for node in reversed(self._nodes_by_bucket[wanted % _BUCKETS]):
            if self._id_hashes[node] == wanted:
                return node
        # It was on a damaged line, which most likely followed the last entry.
        self.has_lost_entries = True
        return self.leaf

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
        sizes = array("i", [1]) * len(self.parents)
        for node in range(self.leaf, ROOT, -1):
            sizes[self.parents[node]] += sizes[node]
        starts, next_free = array("i", [0]), array("i", [1])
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
