import numpy as np

from tests.curation.communities import community_of, curated, dropped

COUNTS = np.random.default_rng(0).integers(50, 5000, (12, 30))
Y = np.resize(["a", "b"], 12)


def test_the_first_of_equal_samples_is_kept_and_all_are_named():
    rows = [*range(12), 3, 3, 8]
    pair, ledger = curated(community_of(COUNTS[rows], y=Y[rows]))
    assert len(pair.y) == 12
    assert dropped(ledger) == dict.fromkeys(["s012", "s013", "s014"], "copy of another sample")
    assert "'s003' = 's012' = 's013'; 's008' = 's014'" in " ".join(ledger.notes)


def test_copies_that_disagree_on_the_target_all_go():
    _, ledger = curated(community_of(COUNTS[[*range(12), 0]], y=[*Y, "b"]))
    assert dropped(ledger) == dict.fromkeys(["s000", "s012"], "copies that disagree on y")


def test_copies_are_found_among_proportions():
    rows = [*range(12), 5]
    shares = COUNTS / COUNTS.sum(axis=1, keepdims=True)
    _, ledger = curated(community_of(shares[rows], "proportions", y=Y[rows]))
    assert list(dropped(ledger)) == ["s012"]


def test_samples_that_are_equal_by_chance_stay():
    """Rarefied vaginal samples, for one, can hold a single taxon."""
    counts = COUNTS.copy()
    counts[:4] = [1000] + [0] * 29
    assert not dropped(curated(community_of(counts, y=Y))[1])
