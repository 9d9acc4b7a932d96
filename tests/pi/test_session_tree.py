import pytest
from hypothesis import given
from hypothesis import strategies as st

from solpi_doctor.pi.sessions.tree import SessionTree


@pytest.mark.faults
@given(st.lists(st.none() | st.integers(0, 30), max_size=30))
def test_spans_agree_with_climbing_the_tree(parent_ids):
    tree = SessionTree()
    for number, parent in enumerate(parent_ids):
        tree.add(str(number), None if parent is None else str(parent))
    for number, parent in enumerate(parent_ids):
        if parent is not None and parent < number:
            assert tree.parents[number + 1] == parent + 1
    for node in range(len(tree.parents)):
        above = [node]
        while above[-1]:
            above.append(tree.parents[above[-1]])
        holders = [it for it in range(len(tree.parents)) if tree.span(node)[0] in tree.span(it)]
        assert holders == sorted(above)


def test_an_entry_whose_parent_was_lost_stays_on_its_branch():
    tree = SessionTree()
    first = tree.add("a", None)
    tree.add("c", "damaged")
    assert tree.is_active(first)
