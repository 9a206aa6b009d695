import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from taxasift.curation import infer_task
from taxasift.errors import InputError
from taxasift.selectors import SELECTORS, Chi2, FTest, Pearson, Variance
from taxasift.selectors.base import best_first
from taxasift.selectors.targets import encode_target
from taxasift.simulation import simulate

BOTH = ("regression", "classification")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(width=32, allow_nan=False) | st.sampled_from([0.0, -0.0, 1.0])))
def test_best_first_is_a_stable_falling_sort(scores):
    scores = np.array(scores)
    assert_array_equal(best_first(scores), np.argsort(-scores, kind="stable"))


def test_taxa_that_tie_but_for_rounding_keep_their_order():
    X = np.zeros((9, 30))
    X[2] = np.linspace(0.1, 7.3, 30)
    assert list(Pearson().fit(X, np.sqrt(np.arange(9))).order_) == list(range(30))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_sparse_table_with_a_value_that_is_not_finite_is_refused(value):
    with pytest.raises(ValueError, match=r"NaN|infinity"):
        Variance().fit(sparse.csr_array([[1, 0], [0, value]]))


def test_a_large_offset_costs_no_digits():
    X = np.random.default_rng(0).normal(size=(50, 3))
    assert_allclose(Variance().fit(X + 1e8).scores_, X.var(axis=0), rtol=1e-6)
    among_zeros = np.hstack([X + 1e8, np.zeros((50, 9))])
    assert_allclose(Variance().fit(among_zeros).scores_[:3], X.var(axis=0), rtol=1e-6)


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (["a", "b"] * 30, "classification"),
        ([True, False] * 30, "classification"),
        ([0.0, 1.0, 2.0] * 20, "classification"),
        (pd.Series(range(60), dtype="category"), "classification"),
        (pd.Series(["a", "b"] * 30, dtype="string"), "classification"),
        (range(20, 80), "regression"),
        ([3, 9, 4, 12, 7, 7], "regression"),
        (list(range(1, 11)) * 6, "regression"),
        ([10, 20, 30] * 20, "regression"),
        ([0.5, 1.5] * 30, "classification"),
        (np.array([0.5, 1.5, 2.5] * 20, dtype=object), "regression"),
    ],
)
def test_the_task_is_inferred(y, task):
    assert encode_target(y, "auto", BOTH, "Any")[0] == task
    if not isinstance(y, pd.Series):
        assert infer_task(pd.Series(y)) == task


def test_a_selector_for_one_task_takes_numbers_its_way():
    assert encode_target([0.5, 1.5] * 3, "auto", ("regression",), "Any")[0] == "regression"
    assert encode_target(range(10), "auto", ("classification",), "Any")[0] == "classification"


@pytest.mark.parametrize(
    ("selector", "y", "message"),
    [
        (Pearson(), list("abab"), "Pearson is for regression"),
        (Chi2(), [0.1, 0.2, 0.3, 0.4], "Chi2 is for classification"),
        (Chi2(task="regression"), [0, 1, 0, 1], "Chi2 is for classification"),
        (FTest(task="regression"), list("abab"), "numeric target, not 'a'"),
        (FTest(), [1, 1, 1, 1], "only one class"),
        (FTest(), [1, np.nan, 2, 3], "NaN"),
        (FTest(), ["a", None, "b", "a"], "NaN"),
        (FTest(), [0, 1, 0], "inconsistent numbers of samples"),
    ],
)
def test_a_target_that_cannot_be_used_is_refused(selector, y, message):
    with pytest.raises(ValueError if "incons" in message else InputError, match=message):
        selector.fit(np.eye(4), y)


# Variance never sees the target.
SUPERVISED = [
    (name, task) for name in SELECTORS for task in SELECTORS[name].tasks if name != "variance"
]


@pytest.mark.parametrize(("name", "task"), SUPERVISED)
def test_planted_taxa_come_first(name, task):
    community = simulate(160, 400, n_planted=6, effect=1.5, depth=1000, plant_in_top=40, seed=5)
    pair = community.pair(task)
    X = pair.table.counts / pair.table.totals[:, None]
    selector = SELECTORS[name](n_features=12, task=task).fit(X.sqrt(), pair.y)
    found = set(pair.table.taxa[selector.get_support()]) & set(community.planted[pair.target])
    assert len(found) >= 4
