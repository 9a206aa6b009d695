import numpy as np
import pandas as pd
import pytest

from taxasift.curation import infer_task, observed_values
from taxasift.curation.dates import as_quantities
from taxasift.curation.values import without_missing
from taxasift.errors import InputError
from taxasift.spec.targets import Target
from tests.curation.communities import community_of, curated, dropped, labels, refusal


def quantities(*texts):
    return as_quantities(without_missing(pd.Series(texts, name="y", dtype=object))).tolist()


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["33.75 psu", "2PSU", "5", "not provided", "None"], [33.75, 2, 5, np.nan, np.nan]),
        (["1 day", "2 Days", "missing: control sample", "#DIV/0!"], [1, 2, np.nan, np.nan]),
        (["7,5", "1.234,5", "1,234"], [7.5, 1234.5, 1.234]),
        (["7.5", "1,234", "1 000"], [7.5, 1234, 1000]),
        (["\u22123 °C", "+1E2 \u2103", "7.125"], [-3, 100, 7.125]),
        (["1970-01-02", "1970/1/3 12:00", "1970-01-01T07:00+01:00"], [1, 2.5, 0.25]),
        (["13/01/1970", "01/02/1970"], [12, 31]),
        (["1/13/70", "2/1/70 6:00 PM"], [12, 31.75]),
        (["02.01.1970", "01.02.1970"], [1, 31]),
        (["2 Jan 1970", "03JAN70", "February 1, 1970", "1970-02"], [1, 2, 31, 31]),
    ],
)
def test_numbers_and_dates(texts, numbers):
    np.testing.assert_array_equal(quantities(*texts), numbers)


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["5 m", "2 km"], "mixes units: '5 m', '2 km'"),
        (["5", "<0.1"], "'<0.1'"),
        (["5", "3 to 4"], "'3 to 4'"),
        (["5", "2k"], "'2k'"),
        (["5", "inf"], "'inf'"),
        (["5", "1e999"], "too large"),
        (["1.5", "2,5"], "mixes decimal points and commas"),
        (["850", "1,234"], "'1,234' could hold"),
        (["01/02/2024", "03/04/2024"], "day or the month first"),
        (["13/02/2024", "02/13/2024"], "not written like the others"),
        (["2024-02-30", "2024-02-01"], "'2024-02-30' is no date"),
        (["2024-01-30", "2024-02-01", "spring"], "'spring' is no date"),
    ],
)
def test_doubtful_values_are_refused(texts, cause):
    with pytest.raises(InputError, match=cause):
        quantities(*texts)


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (["a", "b", "c"], "classification"),
        ([0, 1, None], "classification"),
        ([20.5, 200], "classification"),
        (["1", "2.0", "3", "1", "2", "3"], "classification"),
        (["1A", "2B", "3C", "4D"], "classification"),
        (range(11), "regression"),
        (["3 psu", "4 psu", "5.5 psu", "not collected"], "regression"),
        ([1.5, 2.5, 3.5, 4.5, 5.5, "<1"], "regression"),
        (["2020-01-01", "2020-02-01", "2020-03-01"], "regression"),
    ],
)
def test_infer_task(values, task):
    assert infer_task(pd.Series(values)) == task


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["None", "None", "Not Provided", "Drug", "drug ", "Drug"], ["None"] * 2 + ["Drug"] * 3),
        (["left palm", "Left  Palm", "left palm", "ND", "ND"], ["left palm"] * 3 + ["ND"] * 2),
        (["1", "1.0", "1.1", "1.1", "1.10", "1.10"], ["1", "1", "1.1", "1.1", "1.10", "1.10"]),
        (["+", "+", "-", "-", "NA"], ["+", "+", "-", "-"]),
    ],
)
def test_labels(values, expected):
    assert labels(curated(community_of(y=values), task="classification")[0]) == expected


def test_merging_can_rescue_and_separate():
    community = community_of(y=["NA", "NA", "Aa", "Aa", "aa", "aa", "-9", "-9"])
    merge = {"north": "NA", "mixed": "Aa", "pure": "aa"}
    pair, _ = curated(community, merge=merge, missing=-9)
    assert labels(pair) == ["north", "north", "mixed", "mixed", "pure", "pure"]
    assert "`merge` names 'bb'" in refusal(community, merge={"x": "bb"})


def test_the_positive_class_comes_last():
    community = community_of(y=["Case", "Control"] * 3)
    assert curated(community)[0].classes == ["Control", "Case"]
    assert curated(community, positive="control")[0].classes == ["Case", "Control"]
    assert curated(community_of(y=["yes", "no"] * 3), positive=False)[0].classes == ["yes", "no"]
    assert "Did you mean 'Case'" in refusal(community, positive="cases")
    assert "needs two classes" in refusal(community_of(y="abcabc"), positive="a")


def test_a_class_too_rare_for_the_folds_is_dropped_and_stated():
    pair, ledger = curated(community_of(y="aaabbbcc"), folds=3)
    assert pair.classes == ["a", "b"]
    assert dropped(ledger) == dict.fromkeys(["s006", "s007"], "class has fewer than 3 samples")
    assert any("dropped: 'c'" in note for note in ledger.notes)


def test_a_logged_target_keeps_its_own_scale():
    pair, _ = curated(community_of(y=[1, 2, 1, 2]), log=True)
    assert (pair.task.name, pair.task.log, pair.y.tolist()) == ("regression", True, [1, 2, 1, 2])


def test_bins_state_their_edges_and_new_samples_use_them():
    community = community_of(y=[-1, 2, 3.5, 4, 10, 600, "NA"])
    pair, ledger = curated(community, bins=3)
    assert pair.classes == ["below 3.5", "3.5 to below 10", "10 or more"]
    assert pair.y.tolist() == [0, 0, 1, 1, 2, 2]
    assert any("3.5 to below 10" in note for note in ledger.notes)
    assert curated(community, bins=[4])[0].y.tolist() == [0, 0, 0, 1, 1, 1]

    new = community_of(y=[10, 11, 12, 3.5, ""])
    observed = observed_values(new, Target(column="y", bins=3), pair.classes)
    assert observed.fillna("").tolist() == ["10 or more"] * 3 + ["3.5 to below 10", ""]


def test_ties_never_make_an_empty_bin():
    assert curated(community_of(y=[0] * 8 + [1, 2]), bins=3)[0].classes == ["below 1", "1 or more"]


def test_observed_values_follow_the_trained_rules():
    new = community_of(np.ones((5, 2)), y=["CASE", "adenoma", "other", "n/a"], x=["1 m", 2, "", 4])
    target = Target(column="y", merge={"Control": ["adenoma", "polyp"]})
    observed = observed_values(new, target, ["Control", "Case"])
    assert observed.index.equals(new.table.samples)
    assert observed.fillna("").tolist() == ["Case", "Control", "", "", ""]
    numbers = observed_values(new, Target(column="x"), [])
    np.testing.assert_array_equal(numbers, [1, 2, np.nan, 4, np.nan])


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        (["NAT", "tumour", "NaT"], ["NAT", "tumour"]),
        (["1a", "1b", "2a"], ["1a", "1b", "2a"]),
        (["cancer", "no_cancer"], ["no_cancer", "cancer"]),
        (["CRC", "CTR"], ["CTR", "CRC"]),
    ],
)
def test_clinical_labels(values, classes):
    assert curated(community_of(y=values * 6))[0].classes == classes


def test_dates_without_marks_are_days():
    pair, _ = curated(community_of(y=["20231231", "20240101", "20240201"] * 4))
    assert (pair.y[:3] - pair.y[0]).tolist() == [0, 1, 32]
