from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from taxasift import run_study
from taxasift.curation.dependence.resemblance import along_series, within_levels
from taxasift.curation.dependence.samples import Samples, span_of
from taxasift.curation.dependence.survival import FoldedRidge
from taxasift.errors import InputError
from tests.curation.communities import curated
from tests.curation.designs import (
    DEPENDENT,
    INDEPENDENT,
    drawn,
    offered,
    response,
    subjects,
)
from tests.inference import designs
from tests.published_studies import load_community, rules_of
from tests.real_data import needs_real_data

NAMED_BY_A_COLUMN = [
    "numeric subject codes",
    "subjects, numeric target",
    "subjects with a true effect",
    "households",
    "sites of unequal size",
    "sites behind many readings",
    "three of six cages treated",
    "six cages and a strong effect",
]
NAMED_IN_IDS = {
    "subject inside the ID": r"P(\d+)",
    "subject without separators": r"P(\d+)",
    "subject after a date": r"\.(\d+)",
    "replicates of some samples": r"P(\d+)",
}
SERIES = [name for name in DEPENDENT if name.startswith(("series,", "series of"))]


def rng():
    return np.random.default_rng(1)


def checked(case, **settings):
    """The design, and the notes as one text."""
    forward = case.validation.get("time")
    pair, ledger = curated(case.community(), 5, forward, **(case.settings | settings))
    return pair.design, " ".join(ledger.notes)


def stop(case):
    what, message = response(case)
    assert what == "stops"
    return message


def same_parts(labels, others):
    return adjusted_rand_score(labels, others) == 1


@pytest.mark.parametrize("name", NAMED_BY_A_COLUMN)
def test_a_stop_names_the_column(name):
    assert offered(stop(drawn(name, 0))) == {"group": "x7"}


@pytest.mark.parametrize("name", NAMED_IN_IDS)
def test_the_offered_pattern_keeps_each_subject_whole(name):
    case = drawn(name, 0)
    design = checked(case, **offered(stop(case)))[0]
    assert same_parts(design.groups, design.samples.str.extract(NAMED_IN_IDS[name])[0])
    assert not design.doubts


@pytest.mark.parametrize("column", ["none of: these", "it's #1", "007", "yes", "Käfig [m]"])
def test_the_offered_line_is_yaml_whatever_the_column_is_called(column):
    case = designs.nested_in_target(rng())
    case.columns[column] = case.columns.pop("where")
    line = offered(stop(case))
    assert same_parts(checked(case, **line)[0].groups, case.columns[column])


def test_a_stop_and_its_line_and_its_overruling_in_a_whole_run():
    case = designs.replicates_in_ids(rng())
    counts = pd.DataFrame(case.counts, case.ids).add_prefix("taxon")
    metadata = pd.DataFrame(case.columns, case.ids)
    grid = {"transforms": ["log"], "selectors": ["none"], "models": ["kernel_ridge"]}

    def summary(**settings):
        return run_study(counts, metadata, target="y", grid=grid, **settings).summary.iloc[0]

    with pytest.raises(InputError, match="IDs share a stem") as raised:
        summary()
    assert summary(**offered(str(raised.value)))["answer"] == "no recommendation"
    assert summary(group="none")["answer"] != "predicts"


def test_ties_of_a_numeric_target_stand_for_the_sites_that_no_column_names():
    case = designs.nested_in_target(rng())
    assert offered(stop(replace(case, columns={"y": case.columns["y"]}))) == {"group": "y"}


def test_group_none_against_the_data_leaves_a_doubt():
    case = designs.nested_in_target(rng())
    design = checked(case, group="none")[0]
    assert design.groups is None
    assert same_parts(design.suspected, case.columns["where"])
    assert "`group: where`" in design.doubts[0]


@pytest.mark.parametrize("name", ["two cages", "one of three cages treated"])
def test_one_cage_for_a_class_cannot_be_told_from_the_class(name):
    message = stop(drawn(name, 0))
    assert "'x7'" in message
    assert "cannot be told apart" in message


def test_a_twin_of_the_target_is_named_without_a_stop():
    design, notes = checked(drawn("relabelled target, strong effect", 0))
    assert "coincide with those of 'x1', 'x2'" in notes
    assert not design.doubts
    design, notes = checked(drawn("two cages", 0), group="none")
    assert "coincide with those of 'x7'" in notes


@pytest.mark.parametrize("name", ["people in two studies", "cages above declared mice"])
def test_a_declared_group_is_checked_too(name):
    case = drawn(name, 0)
    design = checked(case)[0]
    assert offered(design.doubts[0]) == {"group": "x7"}
    assert not checked(case, group="x7")[0].doubts


def test_replicates_inside_a_few_groups_count_once():
    case = drawn("replicates inside a few groups", 0)
    design = checked(case)[0]
    assert same_parts(design.groups, case.columns["site"])
    assert same_parts(design.suspected, case.columns["x7"])
    assert list(design.covariates) == ["site"]
    assert not design.doubts


def test_subjects_count_once_even_if_the_score_survives_them():
    case = drawn("subjects with a strong effect", 0)
    design = checked(case)[0]
    assert same_parts(design.suspected, pd.Series(case.columns["x7"], case.ids)[design.samples])
    assert not design.doubts


def test_near_copies_without_a_name_are_kept_whole():
    case = subjects(rng(), spread=1.0, label=str)
    subject = pd.Series(case.columns.pop("x7"), case.ids)
    design, notes = checked(case)
    assert adjusted_rand_score(design.groups, subject[design.samples]) > 0.95
    assert "near-copies" in notes


@pytest.mark.parametrize("name", SERIES)
def test_the_order_of_a_series_is_found(name):
    case = drawn(name, 0)
    design, notes = checked(case)
    in_order = pd.Series(design.times, design.samples)[case.ids]
    n_series = len(set(case.columns.get("lake", [0])))
    assert (np.diff(in_order.to_numpy().reshape(n_series, -1)) > 0).all()
    assert "taken as `time`" in notes
    assert not design.doubts


def test_a_mistyped_date_does_not_hide_a_series():
    case = designs.series(rng(), memory=(0.9, 0.9), declared=False)
    case.columns["taken"][5] = "2021-13-45"
    assert "drift along 'taken'" in checked(case)[1]


def test_time_none_against_the_data_leaves_a_doubt():
    case = designs.series(rng(), memory=(0.9, 0.9), declared=False)
    design = replace(case, settings={"time": "none"}).curated()[0].design
    assert design.times is None
    assert "`time: none`" in design.doubts[0]


@pytest.mark.parametrize("line", [{"group": "lake"}, {"covariates": ["lake"]}])
def test_series_side_by_side_are_followed_one_by_one(line):
    case = designs.series(rng(), lakes=(4, 4), memory=(0.8, 0.8), declared=False)
    assert "'lake'" in stop(replace(case, settings={}))
    design = checked(replace(case, settings=line))[0]
    assert design.times is not None
    series = design.suspected if design.groups is None else design.groups
    assert same_parts(series, case.columns["lake"])
    assert not design.doubts


def test_forward_in_time_a_site_on_both_sides_becomes_a_covariate():
    design = checked(designs.future_of_sites(rng()))[0]
    assert list(design.covariates) == ["pond"]
    assert not design.doubts


@pytest.mark.parametrize(
    "name", ["series with replicates", "series with seasons", "real effect in lakes", "two cohorts"]
)
def test_a_design_that_is_declared_rightly_raises_no_doubt(name):
    draw = (designs.WITHOUT_SIGNAL | designs.WITH_SIGNAL)[name]
    for seed in range(3):
        assert not draw(np.random.default_rng(seed)).curated()[0].design.doubts


@pytest.mark.parametrize("name", INDEPENDENT)
def test_independent_samples_are_left_alone(name):
    assert [response(drawn(name, seed))[0] for seed in range(2)] == ["nothing"] * 2


def test_resemblance_within_levels_by_hand():
    # Between the levels the sum of squares is 16 on 1 degree of freedom; within, 4 on 2.
    values, levels = np.array([[1.0], [3], [5], [7]]), np.array([0, 0, 1, 1])
    found = within_levels(values, levels, span_of(np.ones((4, 1))))
    assert found.correlation == pytest.approx(1 - 2 / (20 / 3))
    assert found.p_value == pytest.approx(1 - np.sqrt(8 / 10))


def test_resemblance_along_a_series_is_its_autocorrelation():
    values = designs.drift(rng(), 7 * np.arange(2000), 20, 0.6)
    assert along_series(values, np.zeros(2000)).correlation == pytest.approx(0.6, abs=0.02)
    assert along_series(rng().permutation(values), np.zeros(2000)).p_value > 0.01


def test_replicates_lose_their_whole_score_and_random_sets_none_of_it():
    case = subjects(rng(), sizes=(4, 5), spread=1.5, label=str)
    pair = replace(case, settings={"group": "none"}).curated()[0]
    levels = pd.factorize(pd.Series(case.columns["x7"], case.ids)[pair.design.samples])[0]
    ridge = FoldedRidge(Samples.of(pair))
    found = ridge.survival(levels)
    assert found.score > 0.7
    assert found.score - found.lost < 0.15
    assert abs(ridge.survival(rng().permutation(levels)).lost) < 0.05


@needs_real_data
def test_people_who_are_in_two_published_studies():
    studies = {"dataset_name": ["metahit", "Chatelier_gut_obesity"]}
    settings = {"column": "bmi", "group": "dataset_name", "keep": studies, "missing": ["nd"]}
    doubts = curated(load_community("metaphlan2_metaml"), **settings)[0].design.doubts
    assert "'sampleID'" in doubts[0]


@needs_real_data
@pytest.mark.parametrize(
    ("dataset", "target"),
    [("soils88", "ph"), ("hill_burns_pd", "status"), ("schubert_cdi_mothur", "status")],
)
def test_published_studies_of_independent_samples_run_without_a_group(dataset, target):
    rules = rules_of(dataset, target) | {"group": None}
    design = curated(load_community(dataset), **rules)[0].design
    assert design.groups is design.times is None
    assert not design.doubts
