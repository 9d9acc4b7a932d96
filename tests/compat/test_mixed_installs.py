"""The doctor's verdict, held against what real Pi does with a model on this machine."""

import pytest

from scripts.mixed_installs import Mix, mix_of, try_mix
from tests.support.install import LATER_STAND_IN, NEWEST_PI, STAND_IN
from tests.support.witness import FUSION, OCC, PACK, REDUCER

ALL = [FUSION, PACK, REDUCER, OCC]
HARMLESS = [
    "context_hooks_that_change_nothing",
    "hook_that_adds_to_each_result",
    "status_line_that_never_rests",
    "bash_that_only_draws_differently",
]


def tried(mix, root):
    outcome = try_mix(mix, root)
    assert (outcome.false_oks, outcome.false_errors) == ([], []), outcome
    return outcome


@pytest.mark.full
@pytest.mark.parametrize("seed", range(4))
def test_a_seeded_mix(tmp_path, seed):
    tried(mix_of(seed, [STAND_IN, LATER_STAND_IN]), tmp_path)


@pytest.mark.full
def test_what_only_looks_faulty_is_sound(tmp_path):
    outcome = tried(Mix(NEWEST_PI, LATER_STAND_IN, ALL, HARMLESS), tmp_path)
    assert (outcome.is_sound, outcome.codes) == (True, set())


@pytest.mark.full
@pytest.mark.parametrize(
    ("fault", "dead"),
    [
        ("results_cut_before_they_are_packed", {PACK}),
        ("context_rebuilt_from_the_log", {PACK, OCC}),
        ("tool_hidden_as_a_turn_ends", {FUSION}),
        ("tool_hidden_by_the_models_api", {FUSION}),
        ("rival_switched_on_by_a_file_in_home", {FUSION}),
    ],
)
def test_real_pi_shows_the_same_mechanisms_dead(tmp_path, fault, dead):
    outcome = tried(Mix(NEWEST_PI, LATER_STAND_IN, ALL, [fault]), tmp_path)
    assert {key for key, worked in outcome.seen.works.items() if not worked} == dead


@pytest.mark.full
def test_real_pi_shows_the_false_success(tmp_path):
    outcome = tried(Mix(NEWEST_PI, STAND_IN, [FUSION], []), tmp_path)
    assert (outcome.seen.works, outcome.codes) == ({FUSION: False}, {"THEN_RUN_FALSE_SUCCESS"})


@pytest.mark.full
def test_real_pi_shows_the_turn_that_never_ends(tmp_path):
    outcome = tried(Mix(NEWEST_PI, LATER_STAND_IN, [FUSION], ["turn_that_never_ends"]), tmp_path)
    assert (outcome.seen.answers, outcome.codes) == (False, {"EXTENSION_HANGS"})
