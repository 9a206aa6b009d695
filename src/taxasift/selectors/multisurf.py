"""MultiSURF, the Relief method that sizes each sample's neighbourhood by itself."""

import numpy as np

from taxasift.matrices.entries import by_column, dense
from taxasift.matrices.manhattan import (
    manhattan,
    mirror,
    refuse_too_many_samples,
    weighted_differences,
)
from taxasift.selectors.base import Ranking, TaxonSelector, Training

_ROWS_PER_BATCH = 128


class MultiSURF(TaxonSelector):
    """Rank taxa by how much more they differ between unlike neighbours than between like ones.

    Differences are scaled by the taxon's range. A sample's neighbours lie closer than the mean of
    its distances less half their standard deviation. A neighbour is a hit if it has the same
    class, or a target within one standard deviation, and a miss otherwise. Since neighbours agree
    on other taxa, this finds taxa that matter only in combination.
    """

    def _rank(self, training: Training) -> Ranking:
        X = by_column(training.X)
        refuse_too_many_samples(X, "multisurf")
        scales = 1 / (dense(X.max(axis=0)) - dense(X.min(axis=0))).ravel()
        # One samples x samples matrix holds first the distances, and then the weights.
        pairs = manhattan(X, X, scales)
        for first in range(0, len(pairs), _ROWS_PER_BATCH):
            rows = np.arange(first, min(first + _ROWS_PER_BATCH, len(pairs)))
            pairs[rows] = _weights(_neighbours(pairs[rows], rows), rows, training)
        mirror(pairs)
        return Ranking(weighted_differences(X, pairs, scales) / len(pairs))


def _neighbours(distances: np.ndarray, rows: np.ndarray) -> np.ndarray:
    n_others = distances.shape[1] - 1
    own = np.arange(len(rows)), rows
    deviations = distances - distances.sum(axis=1, keepdims=True) / n_others
    deviations[own] = 0
    spreads = np.sqrt(np.einsum("ij,ij->i", deviations, deviations) / n_others)
    # The margin keeps rounding error from making neighbours of equally distant samples.
    return deviations < -(spreads / 2 + 1e-12 * distances.max(axis=1))[:, None]


def _weights(near: np.ndarray, rows: np.ndarray, training: Training) -> np.ndarray:
    """What each neighbour's difference adds to a taxon's score."""
    y = training.y
    if training.task == "regression":
        hits = near & (abs(y[rows, None] - y) < y.std(ddof=1))
        misses = near & ~hits
        return misses / _count(misses) - hits / _count(hits)
    hits = near & (y[rows, None] == y)
    misses = near & ~hits
    n_classes = y.max() + 1
    misses_by_class = misses @ np.eye(n_classes)[y]
    by_class = (n_classes - 1) * misses_by_class / _count(misses) ** 2
    return misses * by_class[:, y] - hits / _count(hits)


def _count(neighbours: np.ndarray) -> np.ndarray:
    return np.maximum(np.count_nonzero(neighbours, axis=1, keepdims=True), 1)
