"""Variance, the two correlations, F and chi-squared, against SciPy and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.feature_selection import VarianceThreshold, chi2, f_classif, f_regression

from taxasift.errors import InputError
from taxasift.estimators.fitting import check_settings
from taxasift.selectors import Chi2, FTest, Pearson, Spearman, Variance, ranks
from tests.selectors.tables import counts, every_table, every_task, target

PAPER = {"counts": 0.8, "proportions": 0.001}


@every_table
def test_variance(X):
    assert_allclose(Variance().fit(X).scores_, X.var(axis=0))
    threshold = np.quantile(X.var(axis=0), 0.4)
    expected = VarianceThreshold(threshold).fit(X).get_support()
    assert_array_equal(Variance(threshold=threshold).fit(X).get_support(), expected)


def test_a_threshold_is_not_capped_at_the_default_size():
    X = counts(n_taxa=300)
    assert Variance().fit(X).get_support().sum() == 100
    assert Variance(threshold=0).fit(X).get_support().sum() == 300
    assert Variance(7, threshold=0).fit(X).get_support().sum() == 7
    assert not Variance(7, threshold=1e9).fit(X).get_support().any()


def test_a_variance_at_the_threshold_is_not_above_it():
    X = np.array([[0, 0, 1, 2, 2], [2, 1, 0, 2, 0], [0, 0, 1, 2, 3]]).T
    assert list(Variance(threshold=0.8).fit(X).get_support()) == [False, False, True]


def test_thresholds_follow_the_scale_of_the_input():
    X = counts(n_taxa=150)
    shares = X / X.sum(axis=1, keepdims=True)

    def kept(table, threshold=PAPER):
        return Variance(threshold=threshold).fit(table).get_support()

    assert 0 < kept(shares).sum() < kept(X).sum() < 150
    assert_array_equal(kept(X), X.var(axis=0) > 0.8)
    assert_array_equal(kept(shares), shares.var(axis=0) > 0.001)
    assert_array_equal(kept(100 * shares), kept(shares))
    assert kept(np.log1p(X)).sum() == kept(-X).sum() == 100
    assert_array_equal(kept(np.log1p(X), {"other": 0.5}), np.log1p(X).var(axis=0) > 0.5)


@pytest.mark.parametrize(
    ("threshold", "message"), [({"count": 1}, "Did you mean 'counts'"), ({"counts": -1}, "not -1")]
)
def test_a_bad_threshold_is_named(threshold, message):
    with pytest.raises(InputError, match=message):
        check_settings(Variance(threshold=threshold))


@every_table
def test_correlations(X, monkeypatch):
    monkeypatch.setattr(ranks, "ENTRIES_PER_BLOCK", 100)
    y = target(X).round(1)
    for selector, oracle in [(Pearson, stats.pearsonr), (Spearman, stats.spearmanr)]:
        expected = [abs(oracle(column, y).statistic) for column in X.T]
        assert_allclose(selector().fit(X, y).scores_, expected, atol=1e-12)


@every_table
@every_task
def test_f(X, n_classes):
    y = target(X, n_classes)
    expected = (f_classif if n_classes else f_regression)(X, y)[0]
    assert_allclose(FTest().fit(X, y).scores_, expected, atol=1e-10)


def test_a_perfect_separator_comes_first_with_a_finite_f():
    selector = FTest().fit([[1, 0], [2, 0], [3, 5], [5, 5]], list("aabb"))
    assert list(selector.order_) == [1, 0]
    assert np.isfinite(selector.scores_).all()


@pytest.mark.parametrize("zeros", [0.2, 0.8])
def test_chi2(zeros):
    X = counts(zeros=zeros)
    y = target(X, 3)
    assert_allclose(Chi2().fit(sparse.coo_array(X), y).scores_, chi2(X, y)[0])
