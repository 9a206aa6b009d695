import numpy as np
import pytest
from scipy import stats

from taxasift.inference.rank_tests import rank_sum, signed_rank


@pytest.mark.parametrize(
    ("test", "n_pairs", "oracle"),
    [
        (signed_rank, 7, lambda a, b: stats.wilcoxon(a, b, method=stats.PermutationMethod())),
        (signed_rank, 40, lambda a, b: stats.wilcoxon(a, b, method="asymptotic")),
        (rank_sum, 9, lambda a, b: stats.mannwhitneyu(a, b, False, method="asymptotic")),
    ],
)
def test_agreement_with_scipy_under_ties_and_gaps(test, n_pairs, oracle):
    a, b = np.random.default_rng(0).integers(6, size=(2, 8, n_pairs)).astype(float)
    a[::2, 0] = b[::2, 0] = np.nan
    expected = [oracle(x[x >= 0], y[y >= 0]).pvalue for x, y in zip(a, b, strict=True)]
    assert test(a, b) == pytest.approx(expected)


@pytest.mark.parametrize("test", [signed_rank, rank_sum])
@pytest.mark.parametrize("n_pairs", [4, 40])
def test_equal_ranks_do_not_differ(test, n_pairs):
    assert test(*np.ones((2, 1, n_pairs))) == 1
