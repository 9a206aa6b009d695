import numpy as np

from tests.curation.communities import community_of, curated, dropped, refusal

N = 40
Y = np.arange(N) / 7


def cycle(*values):
    return np.resize(values, N)


def test_a_group_that_coincides_with_the_class():
    community = community_of(y=cycle("a", "b", "c"), site=cycle(1, 2, 3))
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
