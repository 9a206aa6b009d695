"""What holds for every selector, transform and model."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.preprocessing import MaxAbsScaler
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import estimator_checks_generator

from taxasift.errors import InputError
from taxasift.estimators.fitting import check_settings
from taxasift.estimators.nested import is_ours
from taxasift.matrices.entries import dense
from taxasift.models import MODELS
from taxasift.selectors import MRMR, SELECTORS, Chain, FTest
from taxasift.simulation import simulate
from taxasift.transforms import CLR, TRANSFORMS, Aggregate, Log, Prevalence, TransformChain
from tests.phylogenies import ladder

COMMUNITY = simulate(48, 60, n_planted=4, effect=2.0, depth=60, plant_in_top=10, n_classes=3)
TAXA = COMMUNITY.table.taxa
CONSTANT = [0, 7]
COUNTS = COMMUNITY.table.counts.toarray()
COUNTS[:, CONSTANT] = [0, 3]
COUNTS.flags.writeable = False
TARGETS = {task: COMMUNITY.pair(task).y for task in ("regression", "classification")}


def quick(estimator):
    """Seeded, and with few trees."""
    wanted = {"random_state": 3, "n_estimators": 10}
    return estimator.set_params(**{k: v for k, v in wanted.items() if k in estimator.get_params()})


def cases(by_name):
    return [pytest.param(estimator, id=name) for name, estimator in by_name.items()]


selectors = {name: quick(selector()) for name, selector in SELECTORS.items()}
selectors["chain"] = Chain([FTest(60), MRMR(10)])
selectors_by_task = {
    f"{name}-{task}": clone(selector).set_params(task=task)
    for name, selector in selectors.items()
    for task in selector.tasks
}
transforms = {name: quick(transform()) for name, transform in TRANSFORMS.items()}
transforms["aggregate"] = Aggregate(taxonomy=COMMUNITY.table.taxonomy)


class OnALadder:
    """Takes any table, as if each of its taxa branched off before the next."""

    def _input_tree(self):
        taxa = pd.Index(map(str, range(self.n_features_in_)))
        return ladder(taxa), taxa


class LadderClades(OnALadder, TRANSFORMS["clades"]):
    pass


class LadderPhILR(OnALadder, TRANSFORMS["philr"]):
    pass


transforms |= {"clades": LadderClades(), "philr": LadderPhILR()}
transforms["chain"] = TransformChain([Prevalence(), Log(), MaxAbsScaler()])
models = {
    f"{name}-{task}": quick(model())
    for name, by_task in MODELS.items()
    for task, model in by_task.items()
    if is_ours(model())
}
every_selector = pytest.mark.parametrize("selector", cases(selectors_by_task))
every_transform = pytest.mark.parametrize("transform", cases(transforms))
every_estimator = pytest.mark.parametrize(
    "estimator",
    cases(selectors_by_task | transforms | {f"model-{k}": v for k, v in models.items()}),
)


def target_for(estimator):
    classifies = is_classifier(estimator)
    return TARGETS[getattr(estimator, "task", "classification" if classifies else "regression")]


def fitted(estimator, X=COUNTS, **settings):
    return clone(estimator).set_params(**settings).fit(X, target_for(estimator))


def answer(estimator, X=COUNTS):
    """All that a fit gives its caller, as one array."""
    estimator = fitted(estimator, X)
    if hasattr(estimator, "order_"):
        return np.r_[estimator.order_, estimator.scores_, estimator.get_support()]
    method = next(m for m in ("transform", "predict_proba", "predict") if hasattr(estimator, m))
    return dense(getattr(estimator, method)(X))


class RoundingRarefied(TRANSFORMS["rarefied"]):
    """scikit-learn's checks pass fractions, which rarefying rightly refuses."""

    def _checked(self, X, *, reset):
        return super()._checked(X, reset=reset).ceil()

    def _new_totals(self, X, given, *, needed):
        return None


class PairingAggregate(Aggregate):
    """scikit-learn's checks pass tables of many widths, and no taxonomy fits them all."""

    def _learn(self, X, totals):
        taxonomy = pd.DataFrame({"genus": (np.arange(X.shape[1]) // 2).astype(str)})
        inner = Aggregate(taxonomy=taxonomy).fit(X)
        self.output_of_, self.lineages_ = inner.output_of_, inner.lineages_


checked = selectors | transforms | {"rarefied": RoundingRarefied(), "aggregate": PairingAggregate()}
checked |= {"selector_chain": selectors["chain"]} | {f"model-{k}": v for k, v in models.items()}


def inapplicable_checks(estimator):
    names = ("check_array_api",)
    if hasattr(estimator, "predict") and hasattr(estimator, "n_estimators"):
        # Weighted and repeated rows meet different random draws, as in scikit-learn's forests.
        # And a leaf of one light class keeps its vote: scikit-learn's trees pass that check
        # only through min_weight_fraction_leaf, which ours lack.
        names += ("check_sample_weight_equivalence", "check_class_weight_classifiers")
    return names


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", cases(checked))
def test_scikit_learns_checks(estimator):
    failures = {}
    for instance, check in estimator_checks_generator(estimator):
        name = check.func.__name__
        if name.startswith(inapplicable_checks(estimator)):
            continue
        try:
            check(instance)
        except Exception as error:
            failures[name] = repr(error)[:300] + repr(error.__cause__)[:300]
    assert not failures


@every_estimator
def test_sparse_equals_dense(estimator):
    expected = answer(estimator)
    for form in (sparse.csr_array, sparse.csc_matrix):
        assert_allclose(answer(estimator, form(COUNTS)), expected, rtol=1e-7, atol=1e-9)


@every_estimator
def test_stored_zeros_and_repeated_entries_change_nothing_and_are_not_changed(estimator):
    n_samples, n_taxa = COUNTS.shape
    halves = np.hstack([COUNTS // 2, COUNTS - COUNTS // 2]).ravel()
    columns, starts = np.tile(np.arange(n_taxa), 2 * n_samples), np.arange(n_samples + 1)
    untidy = sparse.csr_array((halves.copy(), columns, starts * 2 * n_taxa), COUNTS.shape)
    assert_allclose(answer(estimator, untidy), answer(estimator), rtol=1e-7, atol=1e-9)
    assert_array_equal(untidy.toarray(), COUNTS)


@every_estimator
def test_the_same_seed_gives_the_same_answer_also_in_threads(estimator):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(answer, [estimator, estimator])
    assert_array_equal(first, second)


@every_estimator
def test_data_frame_names_are_kept(estimator):
    frame = pd.DataFrame(COUNTS, columns=TAXA)
    estimator = fitted(estimator, frame)
    assert list(estimator.feature_names_in_) == list(TAXA)
    if hasattr(estimator, "transform"):
        output = estimator.set_output(transform="pandas").transform(frame)
        assert list(output.columns) == list(estimator.get_feature_names_out())
        assert output.columns.is_unique
    if hasattr(estimator, "get_support"):
        assert list(output.columns) == list(TAXA[estimator.get_support()])


@every_estimator
def test_a_setting_out_of_range_is_named(estimator):
    for name in estimator.get_params(deep=False):
        with pytest.raises(ValueError, match=f"'{name}'"):
            check_settings(clone(estimator).set_params(**{name: -1.5}))
    check_settings(estimator)


@every_selector
def test_asking_for_more_taxa_than_exist_gives_the_varying_ones(selector):
    selector = fitted(selector, n_features=1000)
    varying = np.flatnonzero(np.ptp(COUNTS, axis=0))
    assert not set(varying) & set(CONSTANT)
    assert sorted(selector.order_) == list(varying) == list(selector.get_support(indices=True))
    assert selector.scores_.shape == (len(TAXA),)
    assert np.isfinite(selector.scores_).all()


@every_selector
def test_a_table_of_constants_gives_no_taxon(selector):
    assert not fitted(selector, np.full((48, 3), 0.1)).get_support().any()


@every_selector
def test_the_first_taxa_do_not_depend_on_how_many_are_kept(selector):
    few, many = fitted(selector, n_features=4), fitted(selector, n_features=20)
    if getattr(selector, "eliminates", False):
        # Elimination goes on reordering the taxa that are left, so the longer run serves both.
        assert set(few.order_[:20]) == set(many.order_[:20])
    else:
        assert_array_equal(few.order_[:4], many.order_[:4])
    assert sorted(few.order_[:4]) == list(few.get_support(indices=True))


@every_selector
def test_negative_values_work_or_are_refused_by_name(selector):
    X = CLR().fit_transform(COUNTS)
    if get_tags(selector).input_tags.positive_only:
        with pytest.raises(InputError, match=f"Negative values .* {type(selector).__name__}"):
            fitted(selector, X)
    else:
        assert_array_equal(answer(selector, sparse.csr_array(X)), answer(selector, X))


@every_transform
def test_a_samples_output_depends_on_no_other_sample(transform):
    transform = clone(transform).fit(sparse.csr_array(COUNTS[:30]))
    new = np.vstack([COUNTS[30:], np.zeros(len(TAXA))])
    together = transform.transform(new[::-1])[::-1]
    alone = np.vstack([transform.transform(row[None]) for row in new])
    assert np.isfinite(together).all()
    assert_allclose(together, alone, rtol=1e-9, atol=1e-12)


@every_transform
def test_declarations_are_true(transform):
    output = clone(transform).fit_transform(sparse.csr_array(COUNTS))
    assert sparse.issparse(output) or transform.reduces or isinstance(transform, CLR)
    assert transform.may_be_negative or output.min() >= 0
    if transform.keeps_counts:
        assert_array_equal(clone(transform).fit_transform(2 * COUNTS), 2 * dense(output))
