"""Whole-sample totals reach the step that needs them, alike in training and afterwards."""

import gc
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import clone, config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

from taxasift.errors import InputError
from taxasift.estimators import totals as carried
from taxasift.estimators.fitting import apply_estimator, fit_estimator
from taxasift.matrices.entries import dense
from taxasift.models.blend import BlendRegressor
from taxasift.models.kernel_ridge import KernelRidgeClassifier, KernelRidgeRegressor
from taxasift.selectors import MRMR, FTest
from taxasift.simulation import simulate
from taxasift.transforms import (
    Counts,
    Hellinger,
    Log,
    Prevalence,
    Rarefied,
    Relative,
    TransformChain,
)

PAIR = simulate(60, 80).pair("regression")
X, Y = PAIR.table.counts.toarray(), PAIR.y
SUMS = X.sum(axis=1)
TOTALS = SUMS * np.random.default_rng(0).integers(2, 6, 60)
GROUPS = np.arange(60) // 3
TRAIN, TEST = np.arange(45), np.arange(45, 60)
RIDGE = KernelRidgeRegressor(random_state=0)
FORMS = {
    "array": np.asarray,
    "sparse": sparse.csr_array,
    "matrix": sparse.csc_matrix,
    "frame": lambda X: pd.DataFrame(X).add_prefix("taxon"),
}
FORMS["set_output"] = FORMS["frame"]


def by_hand(first, last, totals=SUMS, train=TRAIN, test=TEST, **context):
    """`last` on the columns that `first` keeps, given the totals explicitly."""
    kept = np.array(clone(first).fit(X[train], Y[train]).transform(X))
    last = clone(last).fit(kept[train], Y[train], totals=totals[train], **context)
    return (last.predict if hasattr(last, "predict") else last.transform)(kept[test], totals[test])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("first", [MRMR(20), Prevalence(0.95)], ids=repr)
@pytest.mark.parametrize(
    "last", [BlendRegressor(6, random_state=0), Relative(), Hellinger(), Rarefied()], ids=repr
)
def test_a_plain_pipeline_uses_the_totals_of_whole_samples(first, last, form):
    pipeline = make_pipeline(clone(first), clone(last))
    if form == "set_output":
        pipeline.set_output(transform="pandas")
    pipeline = pickle.loads(pickle.dumps(pipeline.fit(FORMS[form](X[TRAIN]), Y[TRAIN])))
    method = pipeline.predict if hasattr(last, "predict") else pipeline.transform
    assert_allclose(dense(method(FORMS[form](X[TEST]))), by_hand(first, last))
    assert (pipeline[:1].transform(FORMS[form](X)).sum(axis=1) != SUMS).any()


def test_so_do_cross_validation_and_searches():
    pipeline, folds = make_pipeline(FTest(40), MRMR(20), RIDGE), KFold(2)
    first = make_pipeline(FTest(40), MRMR(20))
    expected = [by_hand(first, RIDGE, SUMS, *split) for split in folds.split(X)]
    assert_allclose(cross_val_predict(pipeline, X, Y, cv=folds), np.concatenate(expected))
    search = GridSearchCV(pipeline, {}, cv=folds, scoring="neg_mean_absolute_error")
    assert_allclose(-search.fit(X, Y).best_score_, abs(np.concatenate(expected) - Y).mean())
    assert_allclose(search.fit(X[TRAIN], Y[TRAIN]).predict(X[TEST]), by_hand(first, RIDGE))


@pytest.mark.parametrize("between", [[], [Relative()], [TransformChain([Relative()]), Counts()]])
def test_routed_totals_and_groups_follow_a_change_of_scale(between):
    pipeline = clone(make_pipeline(MRMR(20), *between, RIDGE))
    expected = by_hand(MRMR(20), RIDGE, TOTALS, groups=GROUPS[TRAIN])
    with config_context(enable_metadata_routing=True):
        pipeline.fit(X[TRAIN], Y[TRAIN], totals=TOTALS[TRAIN], groups=GROUPS[TRAIN])
        assert_allclose(pipeline.predict(X[TEST], totals=TOTALS[TEST]), expected)
        score = pipeline.score(X[TEST], Y[TEST], totals=TOTALS[TEST])
        assert_allclose(score, 1 - np.mean((expected - Y[TEST]) ** 2) / Y[TEST].var())
        with pytest.raises(InputError, match="fitted with whole-sample totals"):
            pipeline.predict(X[TEST])


def test_given_totals_win_over_carried_ones():
    selector = MRMR(20).fit(X[TRAIN], Y[TRAIN])
    model = clone(RIDGE).fit(selector.transform(X[TRAIN]), Y[TRAIN], totals=TOTALS[TRAIN])
    predicted = model.predict(selector.transform(X[TEST]), totals=TOTALS[TEST])
    assert_allclose(predicted, by_hand(MRMR(20), RIDGE, TOTALS))


def test_a_table_that_lost_its_totals_is_refused():
    kept = MRMR(20).fit_transform(X, Y)
    assert type(kept) is np.ndarray
    model = clone(RIDGE).fit(kept, Y)
    assert_allclose(model.predict(kept[:5], totals=SUMS[:5]), model.predict(kept)[:5])
    with pytest.raises(InputError, match="fitted with whole-sample totals"):
        model.predict(kept[:5])
    kept *= 2
    with pytest.raises(InputError, match="fitted with whole-sample totals"):
        model.predict(kept)


def test_a_model_fitted_without_totals_ignores_carried_ones():
    kept = MRMR(20).fit_transform(X, Y)
    model = clone(RIDGE).fit(kept.copy(), Y)
    assert_array_equal(model.predict(kept), model.predict(kept.copy()))


def test_the_callers_table_carries_nothing_and_records_die_with_their_tables():
    gc.collect()
    before, table = set(carried._CARRIED), X.astype(float)
    output = Counts().fit_transform(table, totals=TOTALS)
    assert set(carried._CARRIED) - before == {id(output)}
    assert output is not table
    del output
    assert set(carried._CARRIED) <= before


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_wrapped_model_has_totals_in_fitting_scoring_and_predicting(form):
    train = (X[TRAIN], Y[TRAIN], GROUPS[TRAIN])
    search = GridSearchCV(RIDGE, {}, cv=GroupKFold(3), scoring="neg_mean_absolute_error")
    fit_estimator(search, form(X[TRAIN]), Y[TRAIN], groups=GROUPS[TRAIN], totals=TOTALS[TRAIN])

    def predicted(train, test):
        model = clone(RIDGE).fit(X[train], Y[train], GROUPS[train], TOTALS[train])
        return model.predict(X[test], TOTALS[test])

    errors = [abs(predicted(a, b) - Y[b]).mean() for a, b in GroupKFold(3).split(*train)]
    assert_allclose(-search.best_score_, np.mean(errors))
    found = apply_estimator(search, "predict", form(X[TEST]), totals=TOTALS[TEST])
    assert_allclose(found, predicted(TRAIN, TEST))


def test_a_calibrated_model_has_totals_too():
    model = CalibratedClassifierCV(KernelRidgeClassifier(random_state=0), cv=2)
    fit_estimator(model, X, np.median(Y) < Y, totals=TOTALS)
    right, other = (apply_estimator(model, "predict_proba", X, totals=t) for t in (TOTALS, SUMS))
    assert not np.allclose(right, other)


def test_a_chain_gives_totals_on_the_scale_of_its_output():
    chain = TransformChain([Prevalence(0.95), Rarefied(50)])
    assert chain.gives_counts and not chain.keeps_counts
    output, totals = chain.fit_transform_with_totals(X, Y, TOTALS)
    assert_array_equal(totals, np.full(60, 50))
    assert_array_equal(output, chain.transform(X, TOTALS))
    assert_array_equal(chain.transform_with_totals(X[:1] * 0, [7])[1], [7])
    assert not any(TransformChain([step]).gives_counts for step in (Log(), MaxAbsScaler()))
