import numpy as np
import pytest

from tests.curation.communities import community_of, curated, dropped, refusal
from tests.curation.designs import offered

PH = np.random.default_rng(0).normal(7, 0.6, 60).round(2)


def with_values(values, *wild):
    return community_of(y=[*wild, *values[len(wild) :]])


@pytest.mark.parametrize("wild", [[9999], [-999], [71.2], [-70], [712, 698], [99] * 15, [1e6, -50]])
def test_a_wild_value_is_named_and_the_offered_line_drops_it(wild):
    community = with_values(PH, *wild)
    message = refusal(community)
    assert f"Sample 's000' has {wild[0]} in 'y'" in message
    assert len(dropped(curated(community, **offered(message))[1])) == len(wild)


def test_a_real_extreme_can_be_kept():
    assert curated(with_values(PH, 9999), keep_extremes=True)[0].y.max() == 9999


def test_a_placeholder_is_found_in_a_long_tail():
    loads = np.random.default_rng(0).lognormal(6, 1.5, 60).round(1)
    assert "has -999" in refusal(with_values(loads, -999))


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, n: rng.lognormal(0, 1, n),
        lambda rng, n: rng.lognormal(0, 3, n),
        lambda rng, n: rng.exponential(5, n) * (rng.random(n) < 0.4),
        lambda rng, n: rng.negative_binomial(0.5, 0.02, n),
        lambda rng, n: rng.standard_t(4, n),
        lambda rng, n: np.resize([0, 1, 10, 100, 1000], n),
        lambda rng, n: np.where(np.arange(n) < n // 4, rng.normal(35, 1, n), rng.random(n)),
        lambda rng, n: rng.integers(18, 100, n),
    ],
)
def test_skewed_targets_pass(draw):
    for seed in range(6):
        y = draw(np.random.default_rng(seed), 30 + 20 * seed)
        assert len(curated(community_of(y=y), task="regression")[0].y) == len(y)
