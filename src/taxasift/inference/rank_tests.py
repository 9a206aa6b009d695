"""Wilcoxon's two-sided tests for thousands of rows at once. NaN marks a missing value."""

import numpy as np
from scipy.special import ndtr
from scipy.stats import mannwhitneyu, rankdata

_MOST_FOR_EXACT = 25
_BLOCK_ROWS = 2000


def signed_rank(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The paired test: exact, with ties, up to 25 pairs. Zero differences are dropped."""
    # With ties, SciPy's `wilcoxon` tries every choice of signs: 5,000 rows take it 17 s for six
    # pairs and 25 minutes for twelve, against 0.02 s here.
    differences = np.nan_to_num(a - b)
    ranks = _ranks(np.where(differences == 0, np.nan, np.abs(differences)))
    smaller = np.minimum((ranks * (differences > 0)).sum(1), (ranks * (differences < 0)).sum(1))
    if differences.shape[1] > _MOST_FOR_EXACT:
        return _normal_p(smaller - ranks.sum(axis=1) / 2, (ranks**2).sum(axis=1) / 4)
    blocks = (slice(start, start + _BLOCK_ROWS) for start in range(0, len(a), _BLOCK_ROWS))
    tails = np.concatenate([_exact_tail(ranks[block], smaller[block]) for block in blocks])
    return np.minimum(2 * tails, 1)


def rank_sum(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The unpaired test, by the normal approximation with the correction for ties."""
    # Rows with equally many values go together, since SciPy omits missing ones row by row.
    a, b = np.sort(a), np.sort(b)
    sizes_a, sizes_b = (~np.isnan(a)).sum(axis=1), (~np.isnan(b)).sum(axis=1)
    p_values = np.empty(len(a))
    for n_a, n_b in set(zip(sizes_a.tolist(), sizes_b.tolist(), strict=True)):
        rows = (sizes_a == n_a) & (sizes_b == n_b)
        p_values[rows] = mannwhitneyu(
            a[rows, :n_a], b[rows, :n_b], use_continuity=False, axis=1, method="asymptotic"
        ).pvalue
    return np.nan_to_num(p_values, nan=1.0)  # where all values tie


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ranks within each row, and 0 for missing values."""
    missing = np.isnan(values)
    return rankdata(np.where(missing, np.inf, values), axis=1) * ~missing


def _normal_p(excess: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return 2 * ndtr(-np.abs(excess) / np.sqrt(np.where(variance > 0, variance, np.inf)))


def _exact_tail(ranks: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """The chance that a random subset of each row's ranks sums to no more than `observed`."""
    # Doubling makes tied ranks whole. Rows with the same ranks share a distribution.
    patterns, pattern_of = np.unique(np.sort(2 * ranks).astype(int), axis=0, return_inverse=True)
    sums = np.arange(int(2 * observed.max()) + 1)
    chances = np.tile(sums == 0, (len(patterns), 1)).astype(float)
    for column in patterns.T:
        for rank in np.unique(column):
            rows = column == rank
            before = chances[rows]
            chances[rows] = (before + np.pad(before, ((0, 0), (rank, 0)))[:, : len(sums)]) / 2
    return chances.cumsum(axis=1)[pattern_of.ravel(), (2 * observed).astype(int)]
