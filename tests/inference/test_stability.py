import numpy as np
import pytest

from taxasift.inference.stability import nogueira, overlap


def test_nogueira_by_hand():
    # Frequencies 1, 1/2, 1/2, 0: a mean variance of 1/4, the same as at random.
    assert nogueira([np.array([0, 1]), np.array([0, 2])], 4) == pytest.approx(0)
    assert nogueira([np.array([0, 1]), np.array([2, 3])], 4) == pytest.approx(-1)
    assert nogueira([np.array([3, 1])] * 3, 10) == 1


def test_random_selections_of_any_size_score_zero():
    rng = np.random.default_rng(0)
    selections = [rng.choice(1000, size, replace=False) for size in range(300, 340)]
    assert nogueira(selections, 1000) == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("selections", [[[0]], [[], []], [[0, 1], [1, 0]]])
def test_stability_needs_a_choice_made_twice(selections):
    assert np.isnan(nogueira([np.array(chosen) for chosen in selections], 2))


def test_overlap():
    assert overlap(np.array([1, 2, 3]), np.array([4, 3])) == 0.25
    assert np.isnan(overlap(np.empty(0), np.empty(0)))
