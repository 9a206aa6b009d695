import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from taxasift.inference.clustered_regression import ClusteredRegression

NO_NUISANCE = np.ones((40, 1))


def test_effects_equal_generalised_least_squares():
    rng = np.random.default_rng(0)
    x, z, y = rng.normal(size=(3, 40, 1))
    units = np.unique(rng.integers(9, size=40), return_inverse=True)[1]
    oracle = sm.GLS(y, np.c_[x, z, np.ones(40)], np.eye(40) + (units[:, None] == units)).fit()
    model = ClusteredRegression(x, np.c_[z, 2 * z + 1, np.zeros(40)], units)
    assert (model.pulls().T @ y).item() == pytest.approx(oracle.params[0])


@pytest.mark.parametrize("size", [1, 4])
def test_balanced_groups_give_the_t_test_of_their_means(size):
    responses = np.random.default_rng(0).normal(size=(40, 6))
    model = ClusteredRegression(np.c_[np.arange(40) // 20.0], NO_NUISANCE, np.arange(40) // size)
    means = responses.reshape(2, -1, size, 6).mean(axis=2)
    tests, oracle = model.test(responses), stats.ttest_ind(*means)
    assert_allclose(tests.p_values[0], oracle.pvalue)
    assert_allclose(2 * tests.margins[0], np.ptp(oracle.confidence_interval(), axis=0))


def test_pairs_give_the_paired_t_test():
    responses = np.random.default_rng(0).normal(size=(40, 6))
    model = ClusteredRegression(np.c_[np.arange(40) % 2.0], NO_NUISANCE, np.arange(40) // 2)
    expected = stats.ttest_rel(responses[::2], responses[1::2]).pvalue
    assert_allclose(model.test(responses).p_values[0], expected)


def test_a_taxon_in_two_samples_of_a_small_class_is_no_discovery():
    in_class, taxon = (np.c_[np.arange(40) < n].astype(float) for n in (4, 2))
    assert stats.pearsonr(in_class, taxon).pvalue < 1e-5
    assert ClusteredRegression(in_class, NO_NUISANCE, np.arange(40)).test(taxon).p_values > 0.05
