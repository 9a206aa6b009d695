from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from taxasift.spec.targets import Target
from tests.curation.communities import community_of, curated, dropped, refusal


def test_the_ledger_accounts_for_everything():
    counts = [[1000 + row, 7, 0, 0] for row in range(10)]
    counts[0], counts[1], counts[2][3] = [0, 0, 0, 0], [2, 7, 0, 0], 5
    y = [1.5, 2, "not collected", 4, 5, 6, 7, 8, 9]
    community = community_of(counts, y=y, kind=["soil"] * 8 + ["Blank"])
    community = replace(community, notes=["Read."], left_out=[["taxon", "Total", "a total"]])
    pair, ledger = curated(community, drop={"kind": "blank"}, drop_samples="s007")
    assert dropped(ledger) == {
        "s000": "empty",
        "s001": "fewer than 11 reads",
        "s002": "no value for y",
        "s007": "in drop_samples",
        "s008": "`drop` on kind",
        "s009": "not in the metadata",
    }
    absent = "absent from the kept samples"
    taxa = {"t001": "constant", "t002": absent, "t003": absent, "Total": "a total"}
    assert dropped(ledger, "taxon") == taxa
    kept = ledger.entries["id"][ledger.entries["kept"]].tolist()
    assert (
        kept == [*pair.design.samples, *pair.table.taxa] == ["s003", "s004", "s005", "s006", "t000"]
    )
    assert pair.y.tolist() == [4, 5, 6, 7]
    assert pair.table.totals.tolist() == [1010, 1011, 1012, 1013]
    assert pair.table.constant_taxa == ["t001"]
    assert ledger.notes[0] == "Read."
    assert ledger.notes[-2].startswith("Kept 4 of 10 samples.")


def test_filters_by_value_and_by_id():
    community = community_of(y=range(8), study=[*"aaaaaab", "c"], fine=["Yes"] * 7 + ["No"])
    assert curated(community, keep={"Study": ["a", "c"]})[0].y.tolist() == [0, 1, 2, 3, 4, 5, 7]
    assert curated(community, keep={"fine": True})[0].y.tolist() == [0, 1, 2, 3, 4, 5, 6]
    listed = ["s000", "s002", "s006", "s007"]
    assert curated(community, keep_samples=listed)[0].y.tolist() == [0, 2, 6, 7]


def test_min_reads_needs_reads():
    counts = np.array([[1, 2], [30, 40], [40, 40], [50, 40], [60, 40]])
    assert len(curated(community_of(counts, y=range(5)), min_reads=70)[0].y) == 4
    pair, ledger = curated(community_of(counts / 100, "proportions", y=range(5)), min_reads=70)
    assert len(pair.y) == 5
    assert "`min_reads` was left out" in ledger.notes[0]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"column": "stud"}, "Did you mean 'study'"),
        ({"column": "t001"}, "metadata_columns"),
        ({"keep": {"study": "alpa"}}, "Did you mean 'alpha'"),
        ({"drop_samples": ["s01"]}, "`drop_samples` names 's01'"),
        ({"covariates": "age"}, "no column 'age'"),
        ({"folds": 5}, "8 samples are left, but 5 folds need 10"),
        ({"keep": {"study": "beta"}}, "Dropped: 6 (`keep` on study)"),
        ({"column": "same", "task": "regression"}, "'same' is 3 in every sample"),
        ({"column": "same"}, "needs two classes"),
        ({"column": "same", "bins": 2}, "needs two classes"),
        ({"log": True}, "sample 's000' has 0"),
    ],
)
def test_refusals_name_the_pair_and_the_cause(settings, cause):
    community = community_of(y=range(8), study=["alpha"] * 6 + ["beta"] * 2, same=[3] * 8)
    message = refusal(community, **settings)
    assert message.startswith("d.t: ")
    assert cause in message


def test_a_table_without_variation_is_refused():
    assert "No taxon differs" in refusal(community_of(np.ones((6, 2)), y=range(6)))


def test_covariates_are_numbers_or_text():
    community = community_of(
        y=[1.5, 2, 3, 4], age=["30 y", "NA", "41 y", "52 y"], sex=["f", "F", "f", "unknown"]
    )
    covariates = curated(community, covariates=["age", "sex", "y"])[0].design.covariates
    assert covariates.columns.tolist() == ["age", "sex"]
    np.testing.assert_array_equal(covariates["age"], [30, np.nan, 41, 52])
    assert covariates["sex"].tolist() == ["f", "f", "f", ""]


def test_samples_without_a_time_are_dropped():
    pair, ledger = curated(
        community_of(y=range(6), at=["T2", "T10", "", "T1", "T1", "T3"]), time="at"
    )
    assert pair.design.times.tolist() == [2, 10, 1, 1, 3]
    assert dropped(ledger) == {"s002": "no value for at"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"bins": 3, "log": True}, "`bins` makes classes"),
        ({"bins": [5, 1]}, "rising edges"),
        ({"log": True, "task": "classification"}, "numeric target"),
        ({"group": {"pattern": "("}}, "not a regular expression"),
        ({"drop_samples": [1.10]}, "in quotes"),
    ],
)
def test_contradictory_settings_are_refused(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        Target(column="y", **settings)


def test_a_target_survives_json():
    target = Target(column=2019, group={"pattern": "(.)"}, bins=[1, 2.5], merge={True: [1, "x"]})
    assert Target(**target.model_dump(mode="json")) == target


def test_a_covariate_that_is_declared_categorical_stays_text():
    community = community_of(y=np.arange(12) / 7, run=[1, 2, 10] * 4, age=[1, 2, 10] * 4)
    community.categorical.append("run")
    covariates = curated(community, covariates=["run", "age"])[0].design.covariates
    assert covariates["run"].tolist() == ["1", "2", "10"] * 4
    assert covariates["age"].tolist() == [1.0, 2.0, 10.0] * 4
