import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import digamma
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression

from taxasift.selectors import MutualInfoKNN, ranks
from tests.selectors.tables import TABLES, counts, every_table, target


@pytest.mark.parametrize("n_neighbors", [1, 3, 5])
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_against_scikit_learn_without_ties(n_classes, n_neighbors):
    X = TABLES["no_zeros"]
    y = target(X, n_classes)
    oracle = mutual_info_classif if n_classes else mutual_info_regression
    expected = oracle(X, y, n_neighbors=n_neighbors, random_state=0)
    assert_allclose(MutualInfoKNN(n_neighbors=n_neighbors).fit(X, y).scores_, expected, atol=1e-10)


def by_brute_force(x, y, classes):
    """Kraskov's and Ross's formulas on all pairs of samples, with k = 3."""
    dx, dy = abs(x[:, None] - x), abs(y[:, None] - y)
    if not classes:
        radius = np.sort(np.maximum(dx, dy))[:, [3]]
        counted = digamma((dx < radius).sum(axis=1)) + digamma((dy < radius).sum(axis=1))
        return digamma(len(x)) + digamma(3) - counted.mean()
    sizes = (dy == 0).sum(axis=1)
    if (sizes == 1).any():
        return by_brute_force(x[sizes > 1], y[sizes > 1], classes)
    k = np.minimum(3, sizes - 1)
    radius = np.sort(np.where(dy == 0, dx, np.inf))[np.arange(len(x)), k][:, None]
    counted = digamma((dx < radius).sum(axis=1)) + digamma(sizes) - digamma(k)
    return digamma(len(x)) - counted.mean()


@every_table
@pytest.mark.parametrize("kind", ["numeric", "tied", "classes", "tiny_classes"])
def test_the_shortcuts_for_zeros_are_exact(X, kind, monkeypatch):
    monkeypatch.setattr(ranks, "ENTRIES_PER_BLOCK", 200)
    classes = kind.endswith("classes")
    y = target(X, 3 if classes else 0)
    if kind == "tied":
        y = y.round()
    if kind == "tiny_classes":
        y[:3] = [7, 8, 8]
    x_jitter, y_jitter = 1e-10 * np.random.RandomState(4).randn(2, len(y))
    seen_y = y if classes else (y - y.mean()) / y.std() + y_jitter
    expected = [by_brute_force(x / x.std() + x_jitter, seen_y, classes) for x in X.T]
    task = "classification" if classes else "regression"
    selector = MutualInfoKNN(task=task, random_state=4).fit(X, y)
    assert_allclose(selector.scores_, np.clip(expected, 0, None), atol=1e-10)
    assert (np.diff(np.array(expected)[selector.order_]) < 1e-7).all()


def test_identical_taxa_score_alike():
    X = counts()
    scores = MutualInfoKNN().fit(np.hstack([X, X]), target(X)).scores_
    assert scores.any()
    assert list(scores[:40]) == list(scores[40:])


def test_classes_of_one_sample_each_tell_nothing():
    assert not MutualInfoKNN().fit(np.eye(4), list("abcd")).scores_.any()
