import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist

from taxasift.matrices.manhattan import manhattan, weighted_differences
from tests.selectors.tables import counts, signed


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    n_samples=st.sampled_from([2, 9, 300]),
    n_taxa=st.sampled_from([1, 20, 300]),
    zeros=st.sampled_from([0.0, 0.8, 1.1]),
    form=st.sampled_from([np.asarray, sparse.csr_array]),
)
def test_against_all_pairs(n_samples, n_taxa, zeros, form):
    rng = np.random.default_rng(0)
    X, scales = signed(counts(0, n_samples, n_taxa, zeros)), rng.random(n_taxa)
    new, table = counts(1, 5, n_taxa), form(X)
    scaled = X * scales
    within, across = cdist(scaled, scaled, "cityblock"), cdist(new * scales, scaled, "cityblock")
    assert_allclose(manhattan(table, table, scales), within, atol=1e-9)
    assert_allclose(manhattan(form(new), table, scales), across, atol=1e-9)

    lower = np.tril(rng.normal(size=(n_samples, n_samples)), -1)
    expected = [np.vdot(lower, abs(x[:, None] - x)) for x in scaled.T]
    assert_allclose(weighted_differences(table, lower + lower.T, scales), expected, atol=1e-8)
