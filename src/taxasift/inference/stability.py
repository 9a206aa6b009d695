"""How far selections of taxa agree. A selection is an array of distinct column positions."""

import numpy as np


def nogueira(selections: list[np.ndarray], n_features: int) -> float:
    """Nogueira's stability index: 1 for identical selections, about 0 for random ones.

    It is NaN for a single selection, and where all of them keep nothing or everything.
    """
    n_selections = len(selections)
    if n_selections < 2:
        return np.nan
    chosen = np.concatenate(selections).astype(np.intp)
    if len(chosen) in (0, n_selections * n_features):
        return np.nan
    frequency = np.unique(chosen, return_counts=True)[1] / n_selections
    # Features that were never chosen add nothing to either sum, so positions may be any numbers.
    variance = frequency @ (1 - frequency) / n_features * n_selections / (n_selections - 1)
    share = frequency.sum() / n_features
    return float(1 - variance / (share * (1 - share)))


def overlap(a: np.ndarray, b: np.ndarray) -> float:
    """Jaccard's index: the share of the taxa in either selection that are in both."""
    shared = len(np.intersect1d(a, b))
    either = len(a) + len(b) - shared
    return shared / either if either else np.nan
