import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import feature_selection
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils import get_tags

from taxasift.errors import InputError
from taxasift.estimators.fitting import check_settings
from taxasift.selectors import MRMR, Chain, Chi2, ForestImportance, FTest, Pearson, Variance
from tests.selectors.tables import counts, target

X = counts()


def test_each_step_sees_what_the_one_before_kept():
    y = target(X)
    kept = Variance(15).fit(X).get_support(indices=True)
    chain = Chain([Variance(15), MRMR(4)])
    assert_array_equal(chain.fit(X, y).order_, kept[MRMR(4).fit(X[:, kept], y).order_])
    assert chain.get_support().sum() == 4
    assert chain.set_params(n_features=9).fit(X, y).get_support().sum() == 9
    assert chain.steps[1].n_features == 4


@pytest.mark.parametrize(
    "last",
    [
        feature_selection.SelectKBest(k=3),
        feature_selection.RFE(LinearDiscriminantAnalysis(), n_features_to_select=3),
        feature_selection.VarianceThreshold(10),
    ],
)
def test_scikit_learn_selectors_can_be_steps(last):
    y = target(X, 2)
    first = feature_selection.SelectKBest(feature_selection.chi2, k=12)
    chain = Chain([first, last]).fit(X, y)
    kept = first.fit(X, y).get_support(indices=True)
    expected = kept[last.fit(X[:, kept], y).get_support()]
    assert_array_equal(chain.get_support(indices=True), expected)
    assert sorted(chain.order_) == list(kept)


def test_the_task_and_the_seed_reach_the_steps():
    y = target(X, 4)
    chain = Chain([ForestImportance(n_estimators=5)], task="regression", random_state=8).fit(X, y)
    alone = ForestImportance(n_estimators=5, task="regression", random_state=8).fit(X, y)
    assert_array_equal(chain.scores_, alone.scores_)


def test_a_step_that_keeps_nothing_ends_the_chain():
    assert not Chain([Variance(threshold=1e9), MRMR()]).fit(X, target(X)).get_support().any()


def test_needs_are_those_of_the_steps():
    chain = Chain([FTest(), Chi2()])
    assert chain.tasks == ("classification",)
    assert get_tags(chain).input_tags.positive_only


@pytest.mark.parametrize(
    ("steps", "message"),
    [([], "empty"), ([np.sum], "not one"), ([Pearson(), Chi2()], "mixes")],
)
def test_steps_that_make_no_chain_are_refused(steps, message):
    with pytest.raises(InputError, match=message):
        check_settings(Chain(steps))
