"""The neighbour counts behind Kraskov's estimator, for many sparse columns and one target.

A sample's radius is the distance, in the maximum norm, to its kth neighbour in the plane of taxon
(x) and target (y). The estimator counts the samples within that radius along each axis alone.
Zeros lie at the same jittered points for every taxon, so their neighbours among each other are
found once. A taxon then only strikes out the samples that hold it.
"""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.special import digamma

from taxasift.matrices.compiling import compiled
from taxasift.selectors.ranks import ascending_entries

# Neighbours listed beyond the kth, to stand in for those struck out.
_SPARE_NEIGHBOURS = 13


class NeighbourCounter:
    """Counts for samples in ascending order of `y`, each with its own k in `n_neighbors`."""

    def __init__(
        self, jitter: np.ndarray, y: np.ndarray, n_neighbors: np.ndarray, *, classes: bool
    ) -> None:
        self.jitter, self.classes = jitter, classes
        by_jitter = np.argsort(jitter)
        self.samples = jitter, y, n_neighbors, by_jitter
        self.digammas = digamma(np.arange(len(y) + 1).clip(1))
        points = np.column_stack([jitter, y])
        n_listed = min(n_neighbors.max() + _SPARE_NEIGHBOURS, len(y) - 1)
        radii, nearest = KDTree(points).query(points, range(2, n_listed + 2), p=np.inf)
        windows = _windows_of_zeros(jitter[by_jitter], jitter, y, radii)
        self.zeros = nearest.astype(np.uint32), radii, windows

    def mean_digammas(self, X: sparse.csc_array) -> np.ndarray:
        """For each column, the mean over samples of the digammas of the two counts, summed."""
        values = X.data + self.jitter[X.indices]
        order = ascending_entries(X, values)
        entries = values[order], X.indices[order].astype(np.uint32), X.indptr.astype(np.int64)
        return _mean_digammas(entries, self.samples, self.zeros, self.digammas, self.classes)


@compiled()
def _window(ascending: np.ndarray, centre: float, radius: float) -> tuple[int, int]:
    """The first and the end of the values that lie strictly within the radius."""
    first, end, span = 0, 0, len(ascending)
    # A bisection without branches. It compares differences, since the radius is one.
    while span > 1:
        half = span >> 1
        first += half * (centre - ascending[np.uint64(first + half - 1)] >= radius)
        end += half * (ascending[np.uint64(end + half - 1)] - centre < radius)
        span -= half
    first += centre - ascending[first] >= radius
    end += ascending[end] - centre < radius
    return first, max(first, end)


@compiled()
def _windows_of_zeros(
    ascending_jitter: np.ndarray, jitter: np.ndarray, y: np.ndarray, radii: np.ndarray
) -> np.ndarray:
    """For each sample and radius: its window along x, and its count along y."""
    windows = np.empty((radii.shape[0], radii.shape[1], 3), dtype=np.uint32)
    for sample in range(len(y)):
        for rank, radius in enumerate(radii[sample]):
            first, end = _window(ascending_jitter, jitter[sample], radius)
            windows[sample, rank, 0], windows[sample, rank, 1] = first, end
            first, end = _window(y, y[sample], radius)
            windows[sample, rank, 2] = end - first
    return windows


@compiled()
def _spread(ascending: np.ndarray, position: int, reach: int) -> float:
    last = len(ascending) - 1
    return ascending[min(position + reach, last)] - ascending[max(position - reach, 0)]


@compiled()
def _radius(along: np.ndarray, across: np.ndarray, own: int, k: int, best: np.ndarray) -> float:
    """The distance to the kth neighbour, found by walking outward along a sorted axis."""
    for slot in range(k):
        best[slot] = np.inf
    for step in range(1, len(along)):
        within_reach = False
        for other in (own - step, own + step):
            if other < 0 or other >= len(along):
                continue
            gap = abs(along[other] - along[own])
            if gap < best[k - 1]:
                within_reach = True
                distance = max(gap, abs(across[other] - across[own]))
                for slot in range(k):
                    best[slot], distance = min(best[slot], distance), max(best[slot], distance)
        if not within_reach:
            break
    return best[k - 1]


@compiled()
def _mean_digammas(
    entries: tuple, samples: tuple, zeros: tuple, digammas: np.ndarray, classes: bool
) -> np.ndarray:
    values, rows, starts = entries
    jitter, y, n_neighbors, by_jitter = samples
    nearest, radii, windows = zeros
    n = len(y)
    x, ascending_x, y_by_x, best = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    place, zeros_before = np.empty(n, dtype=np.intp), np.zeros(n + 1, dtype=np.intp)
    is_zero = np.ones(n, dtype=np.uint8)
    widest_jitter = max(-jitter[by_jitter[0]], jitter[by_jitter[-1]])
    means = np.empty(len(starts) - 1)

    for column in range(len(means)):
        first, end = starts[column], starts[column + 1]
        clearance = np.inf
        for entry in range(first, end):
            is_zero[rows[entry]] = 0
            clearance = min(clearance, abs(values[entry]) - widest_jitter)
        for rank in range(n):
            zeros_before[rank + 1] = zeros_before[rank] + is_zero[by_jitter[rank]]

        # Merge the zeros and the other values, both sorted, into one order along x.
        entry, rank = first, 0
        for position in range(n):
            while rank < n and not is_zero[by_jitter[rank]]:
                rank += 1
            if rank < n and (entry == end or jitter[by_jitter[rank]] < values[entry]):
                sample, value = by_jitter[rank], jitter[by_jitter[rank]]
                rank += 1
            else:
                sample, value = np.intp(rows[entry]), values[entry]
                entry += 1
            x[sample], place[sample] = value, position
            ascending_x[position], y_by_x[position] = value, y[sample]

        total = 0.0
        for sample in range(n):
            k = n_neighbors[sample]
            if is_zero[sample]:
                found, rank = 0, -1
                while found < k and rank + 1 < nearest.shape[1]:
                    rank += 1
                    found += is_zero[nearest[sample, rank]]
                if found == k and radii[sample, rank] < clearance:
                    low, high = windows[sample, rank, 0], windows[sample, rank, 1]
                    total += digammas[zeros_before[high] - zeros_before[low]]
                    total += digammas[windows[sample, rank, 2]]
                    continue
            # The walk is shortest along the axis on which the samples nearby lie further apart.
            if classes or _spread(ascending_x, place[sample], 4 * k) > _spread(y, sample, 4 * k):
                radius = _radius(ascending_x, y_by_x, place[sample], k, best)
            else:
                radius = _radius(y, x, sample, k, best)
            x_first, x_end = _window(ascending_x, x[sample], radius)
            y_first, y_end = _window(y, y[sample], radius)
            total += digammas[x_end - x_first] + digammas[y_end - y_first]
        means[column] = total / n
        for entry in range(first, end):
            is_zero[rows[entry]] = 1
    return means
