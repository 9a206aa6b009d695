"""Combining the taxa that several selectors chose."""

from collections import Counter

import numpy as np

_VOTES_NEEDED = {"union": 1, "consensus_2": 2, "consensus_3": 3, "weighted_vote": 2}


def combine(
    rule: str, chosen: list[list[str]], skills: list[float]
) -> tuple[list[str], list[float], list[int]]:
    """The features that pass, best first, with their weighted votes and their plain votes.

    In `weighted_vote` a member's vote is its inner skill above chance, scaled to a mean of 1, so
    that members of equal skill give `consensus_2`.
    """
    weights = np.ones(len(chosen))
    if rule == "weighted_vote" and max(skills) > 0:
        weights = np.maximum(skills, 0) / np.maximum(skills, 0).mean()
    votes = Counter(feature for features in chosen for feature in features)
    weighted = dict.fromkeys(votes, 0.0)
    for features, weight in zip(chosen, weights.tolist(), strict=True):
        for feature in features:
            weighted[feature] += weight
    passed = [feature for feature in votes if weighted[feature] >= _VOTES_NEEDED[rule] - 1e-9]
    passed.sort(key=lambda feature: (-weighted[feature], feature))
    return passed, [weighted[feature] for feature in passed], [votes[name] for name in passed]
