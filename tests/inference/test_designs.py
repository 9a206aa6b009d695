"""Each ordinary design that tempts a false claim, from its table and sheet to the answer."""

import numpy as np
import pandas as pd
import pytest

from taxasift.errors import InputError
from taxasift.inference.association import associate
from taxasift.inference.covariates import covariate_terms
from taxasift.inference.permutation import permutation_test
from taxasift.validation.schemes import make_splits
from tests.benchmarks.calibration import answer_for, case_outcomes
from tests.inference.designs import WITH_SIGNAL, WITHOUT_SIGNAL, Case


def case_of(name, seed=0):
    return (WITHOUT_SIGNAL | WITH_SIGNAL)[name](np.random.default_rng(seed))


def answer_to(case, seed=0, metric=None):
    """The verdict and the controls."""
    pair, validation = case.curated(seed, metric)
    return answer_for(pair, make_splits(pair, validation), permutation_test(pair))


@pytest.mark.parametrize("name", WITHOUT_SIGNAL)
def test_a_design_without_signal_seldom_claims_anything(name):
    # Most of these claim in nearly every study if their dependence or confounder is ignored.
    studies = case_outcomes(name, 3)
    assert studies["claims"].sum() <= 1
    assert studies.get("false", np.zeros(1)).sum() <= 3


@pytest.mark.parametrize("name", [name for name in WITH_SIGNAL if "weak effect" not in name])
def test_a_true_effect_is_found_with_its_taxa_and_little_else(name):
    studies = case_outcomes(name, 2)
    assert studies["predicts"].all()
    assert studies["taxa found"].mean() >= 0.85
    assert studies["false"].sum() <= 1 + 0.2 * studies["confirmed"].sum()
    assert studies["effects covered"].mean() >= 0.8


@pytest.mark.parametrize(
    ("name", "named"),
    [
        ("modest confounder", "allowing for x and sequencing depth"),
        ("depth in proportions", "Sequencing depth alone scores"),
        ("future of sites", "no clear gain to pond"),
        ("groups denied", "`group: where`"),
        ("time denied", "`time: none`"),
        ("days of an aimless series", "allowing for time and"),
    ],
)
def test_a_score_with_another_cause_names_it(name, named):
    verdict, controls = answer_to(case_of(name))
    assert verdict.standing(controls) in ("see controls", "no recommendation")
    assert named in " ".join(verdict.doubts(controls))


def test_one_treated_cage_cannot_be_told_from_its_treatment():
    case = case_of("one cage treated")
    with pytest.raises(InputError, match="cannot be told apart"):
        Case(case.counts, case.columns, {"group": "where"}).curated()


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("many small batches", ["x (as categories)"]),
        ("curved covariate", ["x (as a curve)"]),
        ("interacting covariates", ["age (as a curve)", "sex", "the interaction of age and sex"]),
    ],
)
def test_covariates_take_the_shape_that_the_data_show(name, terms):
    assert list(covariate_terms(case_of(name).curated()[0])) == terms


def test_a_covariate_with_thousands_of_labels_is_refused():
    rng, rows = np.random.default_rng(0), np.arange(1100)
    columns = {"y": rng.normal(size=1100), "who": np.char.add("p", rows.astype(str))}
    with pytest.raises(InputError, match="'who' has 1,100 values"):
        Case(rng.poisson(50, (1100, 20)), columns, {"covariates": ["who"]}).curated()


def test_covariates_score_at_least_what_a_straight_line_does():
    pair, validation = case_of("modest confounder").curated()
    splits, age = make_splits(pair, validation), pair.design.covariates["x"].to_numpy()
    errors = [
        np.polyval(np.polyfit(age[train], pair.y[train], 1), age[test]) - pair.y[test]
        for train, test in splits.outer
    ]
    controls = answer_for(pair, splits, permutation_test(pair, 19))[1].set_index("control")
    line = 1 - np.mean(np.concatenate(errors) ** 2) / pair.y.var()
    assert controls.at["covariates", "score"] >= line - 1e-3


def test_two_cohorts_give_a_real_gain_and_intervals_of_a_steady_width():
    widths = []
    for seed in range(4):
        verdict, controls = answer_to(case_of("two cohorts", seed), metric="f1")
        gain = controls.set_index("control").loc["added_by_community"]
        assert 0 < gain["low"] < gain["score"] < gain["high"]
        widths.append(verdict.high - verdict.low)
    assert 0.1 < min(widths) < max(widths) < 2.5 * min(widths)


def test_two_sampling_dates_still_give_an_interval():
    case = case_of("two cohorts")
    dated = Case(case.counts, case.columns, {"group": "none", "time": "centre"})
    verdict, _ = answer_to(dated, metric="f1")
    assert 0.1 < verdict.high - verdict.low < 0.4


def test_a_taxon_that_is_lower_in_one_class_is_called_that():
    case = case_of("lower in one class")
    pair = case.curated()[0]
    taxa = associate(pair).set_axis(pair.table.taxa.astype(int)).loc[list(case.effects)]
    said = {pair.task.direction("y", row.top_class, row.effect) for row in taxa.itertuples()}
    assert said == {"lower in CD"}
    assert taxa["effect"].mean() == pytest.approx(-2 / np.log(2), rel=0.1)


def test_outer_and_inner_folds_of_a_series_are_stretches_of_time():
    pair, validation = case_of("one time series").curated()
    splits = make_splits(pair, validation)
    for split in splits.outer:
        assert np.count_nonzero(np.diff(np.isin(pair.design.times.argsort(), split.test))) <= 2
        inner = pd.Series(split.inner_fold, pair.design.times[split.train]).sort_index()
        assert np.count_nonzero(np.diff(inner)) < 12
