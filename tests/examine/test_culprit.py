from itertools import combinations

import pytest

from solpi_doctor.examine.culprit import smallest_guilty_set


def searched(count, fails_with):
    asked = set()

    def counting(kept):
        asked.add(tuple(kept))
        return fails_with(set(kept))

    return smallest_guilty_set(range(count), counting), len(asked)


@pytest.mark.parametrize("guilty", range(30))
def test_any_one_of_thirty_takes_six_starts(guilty):
    found, starts = searched(30, lambda kept: guilty in kept)
    assert found == [guilty]
    assert starts <= 6


def test_any_pair_of_thirty_takes_twelve():
    for pair in combinations(range(30), 2):
        found, starts = searched(30, set(pair).issubset)
        assert found == list(pair)
        assert starts <= 12


@pytest.mark.parametrize("count", [0, 1, 30])
def test_nobody_is_blamed_for_what_fails_without_them(count):
    assert searched(count, lambda kept: True)[0] == []


@pytest.mark.parametrize("count", [1, 2, 30])
def test_nobody_is_blamed_for_a_failure_that_does_not_repeat(count):
    assert searched(count, lambda kept: False)[0] is None
