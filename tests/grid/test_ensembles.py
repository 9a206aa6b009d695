import pytest

from taxasift.grid.ensembles import combine

CHOSEN = [["a", "b", "c"], ["b", "a", "d"], ["a", "e"]]


@pytest.mark.parametrize(
    ("rule", "features", "votes"),
    [("union", "abcde", [3, 2, 1, 1, 1]), ("consensus_2", "ab", [3, 2]), ("consensus_3", "a", [3])],
)
def test_plain_votes_by_hand(rule, features, votes):
    assert combine(rule, CHOSEN, [0.9, 0.1, 0.5]) == (list(features), votes, votes)


def test_weighted_votes_by_hand():
    # The weights are 0, 0.75 and 2.25: one strong member outvotes two weak ones.
    features, weighted, votes = combine("weighted_vote", CHOSEN, [-0.2, 0.1, 0.3])
    assert (features, votes) == (["a", "e"], [3, 1])
    assert weighted == pytest.approx([3, 2.25])


@pytest.mark.parametrize("skills", [[0.3] * 3, [-0.1, 0, -0.4]])
def test_members_of_equal_or_no_skill_give_the_consensus_of_two(skills):
    assert combine("weighted_vote", CHOSEN, skills)[0] == ["a", "b"]
