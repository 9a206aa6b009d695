import numpy as np
import pytest

from taxasift.inference import permutation
from taxasift.inference.permutation import permutation_test
from tests.inference.studies import TASKS, as_proportions, draw_study, with_counts
from tests.pairs import changed


def run(pair, n_permutations=199):
    return permutation_test(pair, n_permutations)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    ("design", "scheme"),
    [
        ("independent", "permuting samples"),
        ("repeated", "permuting groups"),
        ("mixed", "permuting groups and flipping differences within groups"),
        ("time series", "flipping waves in time"),
    ],
)
def test_signal_is_found_under_the_scheme_of_the_design(design, scheme, task):
    test = run(draw_study(design, task, 0, effect=1.5).pair)
    assert test.p_value <= 0.02
    assert test.scheme == scheme


def test_pairs_stay_together_when_a_tall_table_is_thinned(monkeypatch):
    monkeypatch.setattr(permutation, "_MOST_SAMPLES", 40)
    test = run(draw_study("paired", "classification", 0, effect=1.5, n_samples=600).pair)
    assert (test.p_value, test.scheme) == (1 / 200, "permuting samples within groups")


def test_one_marker_among_hundreds_is_enough():
    assert (
        run(draw_study("independent", "classification", 0, effect=2, n_planted=1).pair).p_value
        < 0.02
    )


def test_a_class_that_differs_among_several_is_found():
    pair = draw_study("independent", "classification", 0, effect=1).pair
    y = np.where(pair.y, 3, np.arange(100) % 3)
    assert run(changed(pair, y=y, classes=list("abcd"))).p_value == 1 / 200


def test_four_groups_cannot_beat_chance_however_many_samples_they_hold():
    pair = draw_study("independent", "classification", 0, effect=3).pair
    groups = (2 * pair.y + np.arange(100) % 2).astype(str)
    assert run(changed(pair, groups=groups), n_permutations=999).p_value == pytest.approx(
        1 / 3, abs=0.05
    )


def test_groups_followed_over_time_are_tested_too():
    pair = draw_study("mixed", "regression", 0, effect=1.5).pair
    assert run(changed(pair, times=np.arange(100.0), is_forward=True)).p_value <= 0.02


def test_identical_samples_predict_nothing():
    pair = draw_study("mixed", "regression", 0).pair
    assert run(with_counts(pair, np.ones(pair.table.counts.shape))).p_value == 1


def test_counts_and_proportions_give_the_same_answer():
    pair = draw_study("independent", "regression", 0).pair
    assert run(pair).p_value == run(as_proportions(pair)).p_value
