"""In a grouped study, whatever tunes itself does so on whole groups."""

import pickle
from functools import wraps

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import AdaBoostRegressor, BaggingRegressor, StackingRegressor, VotingRegressor
from sklearn.feature_selection import RFECV, SelectFromModel, SequentialFeatureSelector
from sklearn.linear_model import LassoCV, LogisticRegression, LogisticRegressionCV, Ridge, RidgeCV
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    RandomizedSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from taxasift.errors import InputError
from taxasift.estimators.fitting import apply_estimator, fit_estimator
from taxasift.estimators.whole_groups import WholeGroups
from taxasift.models import MODELS
from taxasift.selectors import Chain, FromModel
from taxasift.transforms import TransformChain

RNG = np.random.default_rng(0)
GROUPS = np.tile(np.arange(12), 4)
# Samples of a group are near copies, and the first column tells the group.
X = np.c_[GROUPS, RNG.uniform(size=(12, 3))[GROUPS] + RNG.uniform(0, 0.01, (48, 3))]
Y = RNG.normal(size=12)[GROUPS]
TOTALS = 100 + X[:, 1]


def search(estimator=None, **settings):
    return GridSearchCV(
        Ridge() if estimator is None else estimator, {}, error_score="raise", **settings
    )


class Witness(RegressorMixin, BaseEstimator):
    """Fails unless it gets the groups and totals of its very rows, and only new groups to score."""

    def __init__(self, strict=True):
        self.strict = strict

    def fit(self, X, y, groups=None, totals=None):
        X = X.toarray() if sparse.issparse(X) else X
        assert_array_equal(groups, X[:, 0])
        assert_allclose(totals, 100 + X[:, 1])
        self.groups_ = groups
        return self

    def predict(self, X, totals=None):
        X = X.toarray() if sparse.issparse(X) else X
        assert_allclose(totals, 100 + X[:, 1])
        assert not (self.strict and np.isin(X[:, 0], self.groups_).any())
        return totals

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class Mean(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.fitted_ = True
        return self

    def predict(self, X):
        return X.mean(axis=1)


class Bare:
    """Derives from nothing."""

    def get_params(self, deep=True):
        return {}

    def fit(self, X, y, groups):
        self.groups_ = groups

    def predict(self, X, totals):
        return totals


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "model",
    [
        Witness(),
        search(Witness()),
        search(Witness(), cv=3, scoring="neg_mean_absolute_error"),
        search(Witness(), cv=GroupKFold(3)),
        search(search(Witness(), cv=2), cv=LeaveOneGroupOut()),
        search(make_pipeline(Witness())),
        make_pipeline(search(Witness())),
        VotingRegressor([("a", search(Witness())), ("b", Witness())]),
        GridSearchCV(make_pipeline(Witness()), {"witness": [Witness()]}, error_score="raise"),
        GridSearchCV(search(Witness()), {"cv": [2, 3]}, error_score="raise"),
        StackingRegressor([("a", Witness())], final_estimator=Mean()),
        BaggingRegressor(Witness(), n_estimators=2, random_state=0),
    ],
    ids=lambda model: "".join(repr(model).split()),
)
def test_a_users_class_gets_groups_and_totals_at_any_depth(model, form):
    new = GROUPS >= 9
    model = clone(model)
    fit_estimator(model, form(X[~new]), Y[~new], groups=GROUPS[~new], totals=TOTALS[~new])
    assert not get_config()["enable_metadata_routing"]
    for each in (model, pickle.loads(pickle.dumps(model))):
        predicted = apply_estimator(each, "predict", form(X[new]), totals=TOTALS[new])
        assert type(predicted) is np.ndarray
        assert_allclose(predicted, TOTALS[new])


def test_a_class_need_not_derive_from_scikit_learns():
    model = fit_estimator(Bare(), X, Y, groups=GROUPS, totals=TOTALS)
    assert_array_equal(model.groups_, GROUPS)
    assert_array_equal(apply_estimator(model, "predict", X, totals=TOTALS), TOTALS)


class Late(Ridge):
    def predict(self, X, totals=None):
        return totals


class Voters(VotingRegressor):
    def fit(self, X, y, groups=None):
        self.groups_ = groups
        return super().fit(X, y)


def test_totals_reach_a_class_that_only_predicts_with_them():
    model = fit_estimator(search(Late()), X, Y, totals=TOTALS)
    assert_array_equal(apply_estimator(model, "predict", X, totals=TOTALS), TOTALS)


def test_a_meta_estimator_gets_what_it_names_itself():
    model = fit_estimator(Voters([("a", Ridge())]), X, Y, groups=GROUPS, totals=TOTALS)
    assert_array_equal(model.groups_, GROUPS)


def test_a_search_no_longer_rewards_knowing_the_group():
    model = GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [1, 30]})
    assert clone(model).fit(X, Y).best_params_ == {"n_neighbors": 1}
    assert fit_estimator(model, X, Y, groups=GROUPS).best_params_ == {"n_neighbors": 30}


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        RidgeCV(),
        LassoCV(alphas=3),
        LogisticRegressionCV(Cs=2),
        CalibratedClassifierCV(LogisticRegression()),
        TunedThresholdClassifierCV(LogisticRegression()),
        RandomizedSearchCV(Ridge(), {"alpha": [1, 2]}, n_iter=2),
        search(AdaBoostRegressor(n_estimators=2), cv=2),
        search(MODELS["lasso"]["regression"](), cv=2),
        search(make_pipeline(StandardScaler(), RidgeCV()), cv=2),
        TransformedTargetRegressor(RidgeCV(), func=np.sinh, inverse_func=np.arcsinh),
        StackingRegressor([("a", Ridge())]),
        StackingRegressor([("a", Ridge())], cv=GroupKFold(3), final_estimator=RidgeCV()),
        StackingRegressor([("a", MODELS["lasso"]["regression"]()), ("b", RidgeCV())], cv=2),
        search(StackingRegressor([("a", Ridge())]), cv=2),
        Chain([RFECV(Ridge())]),
        Chain([SequentialFeatureSelector(Ridge(), n_features_to_select=1)]),
        FromModel(estimator=RidgeCV()),
        TransformChain([SelectFromModel(RidgeCV())]),
    ],
    ids=lambda model: "".join(repr(model).split()),
)
def test_every_kind_of_inner_validation_keeps_groups_whole(estimator, monkeypatch):
    tested = []
    split = WholeGroups.split

    @wraps(split)
    def recorded(self, *arguments, **named):
        for train, test in split(self, *arguments, **named):
            tested.append(len(test))
            yield train, test

    monkeypatch.setattr(WholeGroups, "split", recorded)
    y = Y > 0 if "Logistic" in repr(estimator) else Y
    fit_estimator(clone(estimator), X, y, groups=GROUPS, totals=TOTALS)
    assert tested and not any(size % 4 for size in tested)


@pytest.mark.parametrize("cv", [KFold(3), [(np.arange(24), np.arange(24, 48))]])
def test_folds_that_divide_groups_are_refused(cv):
    for estimator in (search(cv=cv), Chain([RFECV(Ridge(), cv=cv)])):
        with pytest.raises(InputError, match="CV would tune on folds that divide groups"):
            fit_estimator(estimator, X, Y, groups=GROUPS)


def test_fewer_groups_than_folds_give_fewer_folds_and_one_group_none():
    assert fit_estimator(search(), X, Y, groups=GROUPS % 3).n_splits_ == 3
    with pytest.raises(InputError, match="1 group"):
        fit_estimator(search(), X, Y, groups=GROUPS * 0)


def test_groups_that_cannot_get_through_are_not_guessed():
    with pytest.raises(InputError, match="does not pass groups on"):
        fit_estimator(AdaBoostRegressor(LassoCV(alphas=3)), X, Y, groups=GROUPS)


def test_without_groups_the_folds_are_scikit_learns():
    model = fit_estimator(search(), X, Y, totals=TOTALS)
    assert model.cv is None
    assert model.best_score_ == search().fit(X, Y).best_score_
