from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import mutual_info_score
from sklearn.metrics.cluster import contingency_matrix, expected_mutual_information

from taxasift.selectors import MutualInfo
from taxasift.selectors.binning import BinnedTaxa
from tests.selectors.tables import counts, every_table, target


def test_zero_is_its_own_bin_and_ties_share_one():
    X = np.array([[0, 0, 1, 2, 3, 4, 5, 6], [0, 1, 1, 1, 1, 1, 7, 9], [-2, 0, -1, 0, 0, 5, 0, 0]]).T
    taxa = BinnedTaxa(X.astype(float), 3)
    assert list(taxa.bins_of(0)) == [0, 0, 1, 1, 2, 2, 3, 3]
    assert list(taxa.bins_of(1)) == [0, 2, 2, 2, 2, 2, 3, 3]
    assert list(taxa.bins_of(2)) == [1, 0, 2, 0, 0, 3, 0, 0]


def test_by_hand():
    # Of the six ways to place two presences among four samples, two give log 2 and four give 0.
    X = np.array([[5, 5, 0, 0], [5, 0, 5, 0], [5, 0, 0, 0]]).T
    assert_allclose(MutualInfo().fit(X, list("aabb")).scores_, [np.log(2) * 2 / 3, 0, 0])


def test_a_numeric_target_is_binned_and_all_shuffles_are_averaged():
    x, bins = [0, 0, 1, 1, 4, 9], [0, 0, 1, 1, 2, 2]
    x_bins = [0, 0, 1, 1, 2, 2]
    chance = np.mean([mutual_info_score(x_bins, s) for s in set(permutations(bins))])
    selector = MutualInfo(n_bins=2, target_bins=3).fit(np.c_[x], [0.1, 0.2, 0.5, 0.9, 8.0, 99.0])
    assert_allclose(selector.scores_, [np.log(3) - chance])


def corrected(bins, y):
    chance = expected_mutual_information(contingency_matrix(bins, y), len(y))
    return max(0, mutual_info_score(bins, y) - chance)


@every_table
def test_against_scikit_learns_expected_information(X):
    y, taxa = target(X, 3), BinnedTaxa(X, 3)
    expected = [corrected(taxa.bins_of(taxon), y) for taxon in range(X.shape[1])]
    assert_allclose(MutualInfo().fit(X, y).scores_, expected, atol=1e-10)


@pytest.mark.parametrize("n_classes", [2, 9])
def test_the_expectation_is_exact_for_many_samples(n_classes):
    X = counts(n_samples=3000, n_taxa=3)
    y, taxa = target(X, n_classes), BinnedTaxa(X, 3)
    expected = [corrected(taxa.bins_of(taxon), y) for taxon in range(3)]
    assert_allclose(MutualInfo(task="classification").fit(X, y).scores_, expected, atol=1e-10)
