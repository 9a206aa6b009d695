import numpy as np
import pytest

from taxasift.curation import group_candidates
from tests.curation.communities import community_of, curated, dropped, refusal

N = 40
Y = np.arange(N) / 7
PAIRS = np.arange(N) // 2


def cycle(*values):
    return np.resize(values, N)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("host_subject_id", PAIRS),
        ("PatientID", PAIRS),
        ("subjectid", np.r_[0:37, 0:3]),
        ("Mouse no.", PAIRS),
        ("host", [f"H{number}" for number in PAIRS]),
        ("Station identifier [code]", cycle("A", "B", "C")),
        ("sampling_site", cycle("north", "south")),
        ("lake", cycle("Trout", "Mary", "Crystal")),
        ("replicate", cycle(1, 2)),
        ("cage", cycle(1, 2, 3, 4)),
        ("ControlVar", [f"1457:C{number}" for number in PAIRS]),
        ("study_id", PAIRS),
        ("USUBJID", cycle(1, 2, 3)),
        ("cage_new", cycle(1, 2, 3)),
        ("Versuchsperson", PAIRS + 1001),
        ("who", [f"Pat {number}" for number in PAIRS]),
        ("initials", [chr(65 + number) * 2 for number in PAIRS]),
    ],
)
def test_repeated_samples_stop_the_run(name, values):
    community = community_of(y=Y, **{name: values})
    assert group_candidates(community, "y") == [name]
    assert repr(name) in refusal(community)
    assert "group: none" in refusal(community, time="y")
    assert curated(community, group="none")[0].design.groups is None
    assert curated(community, group=name)[0].design.groups.tolist() == list(map(str, values))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("subject", range(N)),
        ("subject", [*range(20), *["not provided"] * 20]),
        ("site", cycle("one")),
        ("sex", cycle("f", "m")),
        ("treatment", cycle("T1", "T2", "T3", "T4", "T5", "T6", "T7", "T8")),
        ("site", cycle("gut", "tongue")),
        ("patient", cycle("case", "control")),
        ("pet_dog", cycle(0, 1)),
        ("country", [chr(65 + number) * 2 for number in PAIRS]),
        ("flowcell", [f"H{number}XX" for number in PAIRS]),
        ("height", np.random.default_rng(0).integers(160, 180, N)),
        ("body_site", cycle("gut", "skin")),
        ("patient_age", PAIRS),
        ("subject_status", cycle("ill", "well")),
        ("host", cycle("Mus musculus", "Homo sapiens")),
        ("dog", cycle("yes", "no")),
        ("animals_in_house", cycle(0, 1, 2)),
        ("well", [f"A{number}" for number in PAIRS]),
        ("sampled", [f"2020-01-{number + 1:02}" for number in PAIRS]),
        ("depth", [f"{number}m" for number in PAIRS]),
    ],
)
def test_other_columns_do_not(name, values):
    community = community_of(y=Y, **{name: values})
    assert group_candidates(community, "y") == []
    assert curated(community)[0].design.groups is None


def test_a_subject_with_one_value_of_the_target_is_still_repeated():
    for y in (PAIRS * 1.5, PAIRS % 2):
        assert "'subject'" in refusal(community_of(y=y, subject=PAIRS))


def test_numbers_with_uneven_repeats_are_subjects_if_a_trait_stays_with_them():
    numbers = np.repeat(np.arange(16), [1, 4] * 8)
    for trait, expected in ((numbers % 2, ["q"]), (numbers > 7, []), (cycle(0, 1), [])):
        assert group_candidates(community_of(y=Y, q=numbers, trait=trait), "y") == expected


def test_a_named_site_comes_before_a_reading_taken_there():
    community = community_of(y=Y, cells=PAIRS * 37, station=PAIRS // 2)
    assert group_candidates(community, "y") == ["station", "cells"]


def test_repeats_among_filtered_samples_do_not_count():
    community = community_of(y=Y, subject=PAIRS, visit=cycle(1, 2))
    assert len(curated(community, keep={"visit": 1})[0].y) == N // 2


def test_a_group_that_coincides_with_the_class():
    community = community_of(y=cycle("a", "b", "c"), site=cycle(1, 2, 3))
    assert group_candidates(community, "y") == []
    assert curated(community)[0].design.groups is None
    assert "coincides with the class" in refusal(community, group="site")
    assert "coincides with the class" in refusal(community, group="y")


def test_a_class_inside_one_group_is_stated():
    _, ledger = curated(community_of(y="aabbcc", site="121233"), group="site")
    assert any("'c' each lie in one group" in note for note in ledger.notes)


def test_spellings_of_a_group_stay_together_and_a_missing_one_is_dropped():
    pair, ledger = curated(
        community_of(y=Y[:6], who=["p1", "P1", "p1", "p2", "p 2", "NA"]), group="who"
    )
    assert pair.design.units().tolist() in ([0, 0, 0, 1, 1], [1, 1, 1, 0, 0])
    assert dropped(ledger) == {"s005": "no group"}


def test_a_group_from_the_sample_id():
    community = community_of(y=Y)
    groups = curated(community, group={"pattern": r"s0(\d)"})[0].design.groups
    assert groups.tolist() == [str(number // 10) for number in range(N)]
    assert "does not fit the samples 's010'" in refusal(community, group={"pattern": "s00(.)"})
    assert "none can be held out" in refusal(community, group={"pattern": "s"})
