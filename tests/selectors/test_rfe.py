import numpy as np
import pytest
from sklearn import feature_selection
from sklearn.linear_model import Ridge

from taxasift.models import ForestRegressor
from taxasift.selectors.rfe import RFE
from taxasift.simulation import simulate


def test_equals_scikit_learn_with_the_same_model():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 83))
    y = X[:, :30] @ rng.normal(size=30)
    ours = RFE(10, estimator=Ridge()).fit(X, y)
    oracle = feature_selection.RFE(Ridge(), n_features_to_select=10, step=0.05).fit(X, y)
    np.testing.assert_array_equal(ours.get_support(), oracle.get_support())
    assert (np.diff(oracle.ranking_[ours.order_]) >= 0).all()


def test_copying_unaffected_splits_equals_refitting():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(200, 60))
    y = X[:, :20] @ rng.normal(size=20)
    # Without a bootstrap or ties, a forest is the same whatever its seed.
    forest = ForestRegressor(2, bootstrap=False, min_samples_leaf=10)
    oracle = feature_selection.RFE(forest, n_features_to_select=4, step=1).fit(X, y)
    ours = RFE(4, step=1, estimator=forest).fit(X, y)
    np.testing.assert_array_equal(ours.get_support(), oracle.get_support())


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_a_run_to_few_taxa_holds_every_larger_result(task):
    pair = simulate(50, 300, seed=2).pair(task)
    few, many = (RFE(k, task=task, random_state=0).fit(pair.table.counts, pair.y) for k in (5, 70))
    assert set(few.order_[:70]) == set(many.get_support(indices=True))
