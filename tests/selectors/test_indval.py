import numpy as np
import pytest
from numpy.testing import assert_allclose

from taxasift.selectors import IndVal
from tests.selectors.tables import counts, target


@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_perfect_indicator_and_an_even_taxon(n_classes):
    y = np.repeat(np.arange(n_classes), 10)
    X = np.c_[3 * (y == 1), np.tile([1, 5], 5 * n_classes), np.zeros(len(y))]
    selector = IndVal().fit(X, y)
    assert_allclose(selector.scores_, [1, np.sqrt(1 / n_classes), 0])
    assert_allclose(selector.p_values_, [1 / 21, 1, 1])
    assert list(selector.get_support()) == [True, False, False]


def test_means_and_totals_differ_where_classes_do_in_size():
    X, y = np.c_[[6, 0, 1, 1, 1, 1]], list("aabbbb")
    # Class a: means 3 of 4 and half its samples. Class b: totals 4 of 10 and all its samples.
    assert_allclose(IndVal().fit(X, y).scores_, np.sqrt(3 / 4 * 1 / 2))
    assert_allclose(IndVal(specificity="totals").fit(X, y).scores_, np.sqrt(4 / 10))


def test_a_numeric_target_is_binned():
    X = counts()
    y = target(X)
    quartile = np.argsort(np.argsort(y)) // 15
    assert_allclose(IndVal().fit(X, y).scores_, IndVal().fit(X, quartile).scores_)


def test_a_percentage_is_kept():
    X = counts()
    assert IndVal().fit(X, target(X, 2)).get_support().sum() == 20
    assert IndVal(percentile=10).fit(X, target(X, 2)).get_support().sum() == 4
