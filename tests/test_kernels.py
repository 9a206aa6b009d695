import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import pairwise

from taxasift.matrices import kernels
from taxasift.matrices.kernels import (
    VIEWS,
    rbf_kernel,
    squared_distances,
    typical_distance,
    view_of,
)
from taxasift.simulation import simulate

TABLE = simulate(60, 400, depth=500).table


@pytest.mark.parametrize(
    ("view", "expected"),
    [("hellinger", [0.1, 0, 0.3]), ("log", np.log([101, 1, 901])), ("presence", [1, 0, 1])],
)
def test_views_use_the_total_of_the_whole_sample(view, expected):
    viewed = view_of(np.array([[1, 0, 9], [0, 0, 0]]), np.array([100.0, 0.0]), view)
    assert_allclose(viewed.toarray(), [expected, [0, 0, 0]])


@pytest.mark.parametrize("view", VIEWS)
def test_proportions_and_counts_look_alike(view):
    shares = sparse.csr_array(TABLE.counts / TABLE.totals[:, None])
    before = shares.copy()
    of_counts = view_of(TABLE.counts, TABLE.totals, view)
    assert_allclose(view_of(shares, np.ones(60), view).toarray(), of_counts.toarray())
    assert (shares != before).nnz == 0


def test_distances_agree_with_scipy_across_blocks(monkeypatch):
    monkeypatch.setattr(kernels, "_DENSE_BLOCK_VALUES", 1000)
    viewed = view_of(TABLE.counts, TABLE.totals, "log")
    expected = cdist(viewed.toarray(), viewed.toarray(), "sqeuclidean")
    assert_allclose(squared_distances(viewed), expected)
    assert_allclose(squared_distances(viewed[:1], viewed[1:]), expected[:1, 1:])


def test_kernel_agrees_with_scikit_learn():
    viewed = view_of(TABLE.counts, TABLE.totals, "hellinger")
    distances = squared_distances(viewed)
    width = typical_distance(distances)
    assert width == pytest.approx(pdist(viewed.toarray(), "sqeuclidean").mean())
    assert_allclose(rbf_kernel(distances, width), pairwise.rbf_kernel(viewed, gamma=1 / width))


def test_identical_samples_have_a_usable_width():
    assert typical_distance(np.zeros((3, 3))) == 1


@pytest.mark.parametrize("n_taxa", [7, 300, 20_000])
def test_equal_samples_are_at_no_distance_and_near_ones_at_some(n_taxa):
    for row in (np.full(n_taxa, n_taxa**-0.5), np.random.default_rng(0).lognormal(size=n_taxa)):
        X = sparse.csr_array(np.tile(row, (9, 1)))
        assert not squared_distances(X).any() and not squared_distances(X, X[:2]).any()
        assert typical_distance(squared_distances(X)) == 1
        assert_allclose(squared_distances(X, 1.001 * X), 1e-6 * row @ row, rtol=1e-4)
