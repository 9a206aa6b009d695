from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from taxasift.inference.recommendation import recommend
from taxasift.tasks.classification import Classification
from taxasift.tasks.regression import Regression
from taxasift.validation.held_out import HeldOut


def noisy(noise, *, n_samples=100, n_folds=5, n_repeats=1, per_unit=1):
    """Workflows that predict a number with the given amounts of noise."""
    rng = np.random.default_rng(0)
    row = np.tile(np.arange(n_samples), n_repeats)
    observed, unit = rng.normal(size=n_samples)[row], row // per_unit
    predicted = observed + np.c_[noise] * rng.normal(size=(len(noise), len(row)))
    repeat = np.arange(len(row)) // n_samples
    return HeldOut(Regression(), row, repeat, unit % n_folds, unit, observed, predicted)


def guessed(predicted):
    row = np.arange(predicted.shape[1])
    return HeldOut(Classification(["a", "b"]), row, row * 0, row % 5, row, row % 2, predicted)


def test_a_lone_workflow_needs_no_correction():
    held_out = noisy([0.5], n_repeats=2)
    pick = recommend(held_out, np.ones(1), 0)
    assert pick.estimate == pytest.approx(held_out.pooled_scores()["r2"][0])
    assert pick.low < pick.estimate < pick.high < 1


def test_the_luckiest_of_many_guesses_is_brought_back_to_chance():
    guesses = np.random.default_rng(0).integers(2, size=(200, 100))
    pick = recommend(guessed(guesses), np.ones(200), 0)
    assert pick.naive > 0.6
    assert pick.estimate == pytest.approx(0.5, abs=0.04)
    assert pick.low < 0.5 < pick.high


def test_a_flawless_score_is_still_uncertain():
    pick = recommend(guessed(np.arange(20)[None] % 2), np.ones(1), 0)
    assert (pick.estimate, pick.high) == pytest.approx((1, 1))
    assert 0.75 < pick.low < 0.9


def test_ties_follow_the_corrected_resampled_t_test():
    held_out = noisy([0.4, 0.5], n_repeats=2)
    split = held_out.repeat * 5 + held_out.fold
    errors = (held_out.predicted - held_out.observed) ** 2
    differences = np.bincount(split, errors[1] - errors[0]) / 20
    t = differences.mean() / np.sqrt(differences.var(ddof=1) * (1 / 10 + 1 / 4))
    p_values = recommend(held_out, np.ones(2), 0).workflows["p_vs_best"]
    assert p_values.tolist() == pytest.approx([1, 2 * stats.t.sf(t, 9)])


@pytest.mark.parametrize("n_folds", [1, 2, 5, 100])
def test_the_leanest_tied_workflow_is_marked_under_any_folds(n_folds):
    held_out = noisy([0.3, 0.3, 0.3, 2], n_folds=n_folds)
    held_out.predicted[1] = held_out.predicted[0]
    pick = recommend(held_out, np.array([500, 100, 50, 5]), 0)
    assert pick.best != 0
    assert pick.workflows["tied"].tolist() == [True, True, True, False]
    assert pick.workflows["fewest_taxa"].tolist() == [False, False, True, False]


def test_copies_of_a_sample_do_not_narrow_the_interval():
    once = noisy([0.5, 0.6], n_samples=30)
    fields = ("row", "repeat", "fold", "unit", "observed", "predicted")
    copied = replace(once, **{name: np.tile(getattr(once, name), 8) for name in fields})
    first, second = (recommend(held_out, np.ones(2), 0) for held_out in (once, copied))
    assert (second.low, second.high) == pytest.approx((first.low, first.high))


def test_a_single_held_out_unit_gives_no_interval_and_separates_nothing():
    pick = recommend(noisy([0.5, 0.6], per_unit=100), np.ones(2), 0)
    assert np.isnan([pick.low, pick.high]).all()
    assert pick.estimate <= pick.naive
    assert pick.workflows["tied"].all()


def test_the_default_stays_among_equals_and_its_estimate_is_not_marked_down():
    held_out = noisy([0.5] * 30)
    picks = [recommend(held_out, np.ones(30), 0, default) for default in range(30)]
    kept = [pick for default, pick in enumerate(picks) if pick.best == default]
    assert len(kept) >= 27
    assert np.mean([pick.estimate for pick in kept]) == pytest.approx(
        held_out.pooled_scores()["r2"].mean(), abs=0.02
    )


def test_the_default_gives_way_to_a_clearly_better_workflow():
    pick = recommend(noisy([0.8, 0.8, 0.3, 0.8]), np.ones(4), 0, default=0)
    assert pick.best == 2
    assert list(pick.workflows["difference_high"] < 0) == [True, True, False, True]
