from functools import partial

import numpy as np
import pytest
from sklearn import metrics

from taxasift.tasks.classification import Classification
from taxasift.tasks.regression import Regression
from taxasift.tasks.task import Outcome

REGRESSION = Regression()


def classes(number):
    return Classification(list("abcde"[:number]))


@pytest.mark.parametrize("offset", [0, 1e9])
def test_regression_agrees_with_scikit_learn(offset):
    observed, predicted = np.random.default_rng(0).normal(offset, size=(2, 30))
    oracles = (metrics.r2_score, metrics.mean_absolute_error, metrics.mean_squared_error)
    scores = REGRESSION.score(observed, predicted)
    assert tuple(scores) == REGRESSION.metrics
    assert list(scores.values()) == pytest.approx([f(observed, predicted) for f in oracles])


@pytest.mark.parametrize("seed", range(20))
def test_classes_agree_with_scikit_learn_when_some_are_absent(seed):
    observed, predicted = np.random.default_rng(seed).integers(5, size=(2, 3 + seed))
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        observed, predicted, average="macro", zero_division=0
    )
    scores = classes(5).score(observed, predicted.astype(float))
    expected = [f1, np.mean(observed == predicted), precision, recall, np.nan, np.nan, np.nan]
    present = np.unique(observed)
    expected.append(np.mean([np.mean(predicted[observed == k] == k) for k in present]))
    expected.append(np.mean([np.mean(predicted[observed != k] != k) for k in present]))
    assert tuple(scores) == classes(5).metrics
    assert list(scores.values()) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_auroc_agrees_with_scikit_learn_under_ties(n_classes):
    rng = np.random.default_rng(0)
    observed = rng.integers(n_classes, size=60)
    probabilities = rng.multinomial(4, np.full(n_classes, 1 / n_classes), 60) / 4
    given = probabilities[:, 1] if n_classes == 2 else probabilities
    auroc = classes(n_classes).score(observed, observed, probabilities)["auroc"]
    assert auroc == pytest.approx(metrics.roc_auc_score(observed, given, multi_class="ovr"))


@pytest.mark.parametrize("n_classes", [2, 4])
def test_weighted_areas_and_brier_score_agree_with_scikit_learn(n_classes):
    rng = np.random.default_rng(0)
    observed, part = rng.integers(n_classes, size=80), rng.integers(9, size=80)
    stated = rng.multinomial(6, np.full(n_classes, 1 / n_classes), 80) / 6
    given, weights = stated[:, 1] if n_classes == 2 else stated, rng.integers(3, size=(4, 9))
    ours = classes(n_classes).reweighted(Outcome(observed, observed, stated), part, weights)
    oracles = {
        "auroc": partial(metrics.roc_auc_score, multi_class="ovr"),
        "average_precision": metrics.average_precision_score,
        "brier": metrics.brier_score_loss,
    }
    for name, oracle in oracles.items():
        expected = [oracle(observed, given, sample_weight=row) for row in weights[:, part]]
        assert ours[name] == pytest.approx(expected)


def test_folds_with_other_shares_of_cases_are_ranked_each_on_its_own():
    # Each fold is ranked without a fault, by a model that leans toward the other fold's majority.
    observed, fold = np.repeat([0, 1, 0, 1], [8, 2, 2, 8]), np.repeat([0, 1], 10)
    stated = np.repeat([0.7, 0.9, 0.1, 0.3], [8, 2, 2, 8])
    outcome = (observed, observed, np.c_[1 - stated, stated])
    assert classes(2).score(*outcome)["auroc"] == pytest.approx(0.36)
    assert classes(2).score(*outcome, fold)["auroc"] == 1
    for even_or_pure in (np.arange(20) % 2, np.repeat(range(4), [8, 2, 2, 8])):
        assert classes(2).score(*outcome, even_or_pure)["auroc"] == pytest.approx(0.36)


def test_sensitivity_and_specificity_are_those_of_the_positive_class():
    scores = classes(2).score(np.array([1, 1, 1, 1, 0, 0]), np.array([1, 1, 1, 0, 1, 0]))
    assert (scores["sensitivity"], scores["specificity"]) == (0.75, 0.5)


def test_an_error_leads_as_its_skill():
    observed, predicted = np.random.default_rng(0).normal(size=(2, 30))
    skill = Regression(metric="mae_skill").score(observed, predicted)["mae_skill"]
    assert skill == pytest.approx(metrics.d2_absolute_error_score(observed, predicted))
    stated, task = np.array([0.2, 0.6, 0.1, 0.9]), Classification(["a", "b"], "brier_skill")
    scores = task.score(np.array([0, 0, 0, 1]), np.zeros(4), np.c_[1 - stated, stated])
    assert scores["brier_skill"] == pytest.approx(1 - 0.42 / 4 / (3 / 16))


def test_undefined_scores_are_missing():
    ones, both = np.ones(2, int), np.arange(2)
    assert np.isnan(REGRESSION.score(np.full(3, 0.1), np.zeros(3))["r2"])
    assert np.isnan(REGRESSION.score(np.empty(0), np.empty(0))["mae"])
    assert np.isnan(classes(2).score(ones, ones, np.eye(2))["auroc"])
    assert np.isnan(classes(2).score(both, both, np.full((2, 2), np.nan))["auroc"])


@pytest.mark.parametrize("task", [REGRESSION, classes(4)])
def test_weighting_tallies_is_repeating_samples(task):
    rng = np.random.default_rng(0)
    observed, predicted, part = rng.integers(4, size=(3, 40))
    weights = np.array([[2, 0, 1, 3], [0, 1, 0, 0]])
    weighted = task.from_tallies(weights @ task.tally(observed, predicted, part, 4))
    for k, times in enumerate(weights[:, part]):
        expected = task.score(observed.repeat(times), predicted.repeat(times))
        assert all(values[k] == pytest.approx(expected[name]) for name, values in weighted.items())
