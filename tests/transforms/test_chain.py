import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.decomposition import FastICA, TruncatedSVD
from sklearn.feature_selection import SelectKBest
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, StandardScaler, scale

from taxasift.errors import InputError
from taxasift.estimators.fitting import check_settings
from taxasift.transforms import (
    CLR,
    NMF,
    PCA,
    Aggregate,
    Counts,
    Hellinger,
    Log,
    Prevalence,
    Rarefied,
    Relative,
    TransformChain,
)
from tests.selectors.tables import counts, target

X = counts()
TOTALS = X.sum(axis=1) + 50
COMMON = (X > 0).mean(axis=0) >= 0.3


def through(*steps):
    chain = TransformChain(steps)
    output = chain.fit_transform(X, target(X, 2), totals=TOTALS)
    assert_allclose(chain.transform(X, totals=TOTALS), output, atol=1e-12)
    assert len(chain.get_feature_names_out()) == output.shape[1]
    return output


def test_totals_outlast_a_filter():
    assert_allclose(through(Prevalence(0.3), Relative()), X[:, COMMON] / TOTALS[:, None])


def test_totals_follow_a_change_of_scale():
    assert_allclose(
        through(Relative(), Prevalence(0.3), Hellinger()), through(Hellinger())[:, COMMON]
    )
    assert_allclose(through(Rarefied(20), Relative()), through(Rarefied(20)) / 20)
    assert_allclose(through(Log(), Relative()).sum(axis=1), 1)


def test_a_chain_can_be_a_step():
    inner = TransformChain([Prevalence(0.3), Relative()])
    assert_allclose(through(inner, Log()), through(Prevalence(0.3), Relative(), Log()))


def test_scikit_learn_transformers_get_the_target_and_the_form_that_they_take():
    chain = TransformChain([Log(), StandardScaler()])
    assert_allclose(chain.fit_transform(sparse.csr_array(X)), scale(np.log1p(X)))
    assert sparse.issparse(TransformChain([MaxAbsScaler()]).fit_transform(sparse.csr_array(X)))
    kept = SelectKBest(k=3).fit(X, target(X, 2)).get_support()
    assert_allclose(through(SelectKBest(k=3), Relative()), X[:, kept] / TOTALS[:, None])
    assert_allclose(through(FunctionTransformer(np.sqrt)), np.sqrt(X))
    assert through(FunctionTransformer(lambda table: table[:, :2])).shape == (60, 2)


def test_a_step_that_works_in_place_cannot_change_the_callers_table():
    table = sparse.csr_array(X)
    TransformChain([MaxAbsScaler(copy=False)]).fit_transform(table)
    assert_allclose(table.toarray(), X)


@pytest.mark.parametrize(
    ("steps", "true"),
    [
        ([], {"keeps_counts"}),
        ([Counts(), Aggregate(), Prevalence(), SelectKBest()], {"keeps_counts"}),
        ([Rarefied(), Log()], {"needs_reads"}),
        ([Prevalence(), CLR()], {"may_be_negative"}),
        ([StandardScaler()], {"may_be_negative"}),
        ([NMF()], {"reduces"}),
        ([TruncatedSVD()], {"may_be_negative", "reduces"}),
    ],
)
def test_declarations_derive_from_the_steps(steps, true):
    names = {"needs_reads", "keeps_counts", "may_be_negative", "reduces"}
    assert {name for name in names if getattr(TransformChain(steps), name)} == true


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([PCA(), CLR()], "clr cannot follow pca"),
        ([NMF(), Prevalence()], "prevalence cannot follow nmf"),
        ([FastICA(), Aggregate()], "aggregate cannot follow FastICA"),
        ([CLR(), Counts(), Relative()], "relative cannot follow clr"),
        ([Relative(), Rarefied()], "rarefied cannot follow relative"),
    ],
)
def test_steps_in_an_impossible_order_are_named_before_any_work(steps, message):
    assert message in TransformChain(steps).unsuitable("reads", ["genus"])
    with pytest.raises(InputError, match=message):
        TransformChain(steps).fit(X)


def test_a_table_that_a_step_cannot_take_is_named_before_any_work():
    chain = TransformChain([Aggregate("family"), Rarefied(), CLR(), PCA()])
    assert chain.unsuitable("reads", ["family", "genus"]) is None
    assert "holds proportions" in chain.unsuitable("proportions", ["family"])
    assert "no rank 'family'" in chain.unsuitable("reads", ["phylum"])
    assert "needs a taxonomy" in chain.unsuitable("reads", [])
    finer_later = TransformChain([Aggregate("family"), Aggregate("genus")])
    assert "no rank 'genus'" in finer_later.unsuitable("reads", ["family", "genus"])


def test_the_settings_of_the_steps_are_checked():
    for step, name in [(Prevalence(2), "min_share"), (TruncatedSVD(0), "n_components")]:
        with pytest.raises(ValueError, match=name):
            check_settings(TransformChain([step]))
