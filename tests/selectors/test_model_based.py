"""The selectors that ask a model: forest importance, from_model, lasso and Boruta."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectFromModel, f_regression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import scale

from taxasift.errors import InputError
from taxasift.models import ForestClassifier, LassoRegressor
from taxasift.selectors import Boruta, ForestImportance, FromModel, Lasso
from taxasift.simulation import simulate
from tests.selectors.tables import counts, target

X = counts()


def test_forest_importance_is_the_forests():
    y = target(X, 3)
    forest = ForestClassifier(n_estimators=20, random_state=5).fit(sparse.csr_array(X), y)
    selector = ForestImportance(n_estimators=20, random_state=5).fit(X, y)
    assert_array_equal(selector.scores_, forest.feature_importances_)


@pytest.mark.parametrize(
    ("model", "n_classes"),
    [
        (RandomForestRegressor(10, random_state=0), 0),
        (linear_model.Ridge(solver="cholesky", fit_intercept=False), 0),
        (linear_model.LogisticRegression(solver="newton-cholesky"), 3),
    ],
)
def test_from_model_against_scikit_learn(model, n_classes):
    y = target(X, n_classes)
    expected = SelectFromModel(model).fit(sparse.csr_array(X), y).get_support()
    assert_array_equal(FromModel(estimator=model).fit(X, y).get_support(), expected)


def test_from_model_seeds_its_estimator_and_leaves_the_original_alone():
    model = RandomForestRegressor(3)
    first, second = (FromModel(estimator=model).fit(X, target(X)).scores_ for _ in range(2))
    assert_array_equal(first, second)
    assert model.random_state is None


def test_a_model_without_importances_is_named():
    with pytest.raises(InputError, match="KNeighborsRegressor has neither"):
        FromModel(estimator=KNeighborsRegressor()).fit(X, target(X))


def test_lasso_against_scikit_learn():
    y = target(X)
    expected = abs(linear_model.Lasso(0.25, tol=1e-10).fit(scale(X), y).coef_)
    selector = Lasso(alpha=0.25).fit(X, y)
    assert_allclose(selector.scores_, expected, atol=0.01)
    assert_array_equal(selector.get_support(), expected > 0)


def test_l1_logistic_against_scikit_learn():
    y = target(X, 2)
    oracle = linear_model.LogisticRegression(
        C=0.15, l1_ratio=1, solver="saga", class_weight="balanced", tol=1e-7, max_iter=10_000
    )
    expected = abs(oracle.fit(scale(X), y).coef_[0])
    assert expected.any()
    assert_allclose(Lasso(C=0.15).fit(X, y).scores_, expected, atol=0.03)


def test_groups_reach_the_search_for_the_penalty(monkeypatch):
    fit, seen = LassoRegressor.fit, []

    def recording_fit(self, X, y, groups=None):
        seen.append(list(groups))
        return fit(self, X, y, groups)

    monkeypatch.setattr(LassoRegressor, "fit", recording_fit)
    groups = list("abcdef") * 10
    Lasso().fit(X, target(X), groups)
    FromModel(estimator=LassoRegressor()).fit(X, target(X), groups)
    assert seen == [groups, groups]


def test_taxa_that_the_model_left_out_are_ranked_by_f():
    selector = Lasso(alpha=100).fit(X, target(X))
    assert not selector.get_support().any()
    assert_array_equal(selector.order_, np.argsort(-f_regression(X, target(X))[0]))


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_boruta_confirms_planted_taxa_and_hardly_any_other(task):
    community = simulate(120, 500, n_planted=8, effect=1.5, depth=1000, plant_in_top=50)
    pair = community.pair(task)
    planted = pair.table.taxa.isin(community.planted[pair.target])
    kept = Boruta().fit(pair.table.counts, pair.y).get_support()
    assert (kept & planted).sum() >= 6
    assert (kept & ~planted).sum() <= 2
    shuffled = np.random.default_rng(0).permutation(pair.y)
    assert Boruta().fit(pair.table.counts, shuffled).get_support().sum() <= 2
