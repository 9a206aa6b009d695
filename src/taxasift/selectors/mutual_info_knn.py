"""Mutual information estimated from nearest neighbours."""

from typing import Any, ClassVar

import numpy as np
from scipy.special import digamma
from sklearn.utils import check_random_state

from taxasift.estimators.constraints import COUNT
from taxasift.matrices.entries import per_entry
from taxasift.selectors.base import Ranking, TaxonSelector, Training, best_first
from taxasift.selectors.neighbours import NeighbourCounter
from taxasift.selectors.ranks import column_blocks

_JITTER = 1e-10
# Classes lie this far apart, so that all neighbours are of the sample's own class. Kraskov's
# estimator then is Ross's.
_CLASS_GAP = 1e12


class MutualInfoKNN(TaxonSelector):
    """Rank taxa by Kraskov's estimate of mutual information, or by Ross's for classes.

    Ties are broken by a tiny jitter. All taxa share it, so identical taxa score alike and the
    seed sways the ranking less than it would with a jitter for each. Scores are in nats.

    Parameters
    ----------
    n_neighbors : int
        The neighbour whose distance sets each sample's radius.
    """

    valid_settings: ClassVar[dict[str, Any]] = {
        **TaxonSelector.valid_settings,
        "n_neighbors": [COUNT],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_features: int | None = 100,
        *,
        n_neighbors: int = 3,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_features, task=task)
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    def _rank(self, training: Training) -> Ranking:
        y, n_samples = training.y, len(training.y)
        x_jitter, y_jitter = _JITTER * check_random_state(self.random_state).randn(2, n_samples)
        classes = training.task == "classification"
        if classes:
            n_peers, y = np.bincount(y)[y] - 1, y * _CLASS_GAP
        else:
            n_peers, y = np.full(n_samples, n_samples - 1), (y - y.mean()) / y.std() + y_jitter
        # A class's only sample has no neighbour, and is left out.
        rows = np.argsort(y, kind="stable")
        rows = rows[n_peers[rows] > 0]
        if not len(rows):
            return Ranking(np.zeros(training.X.shape[1]))
        n_neighbors = np.minimum(n_peers[rows], self.n_neighbors)
        counter = NeighbourCounter(x_jitter[rows], y[rows], n_neighbors, classes=classes)

        spreads, crowding = np.sqrt(training.squares / n_samples), []
        for block in column_blocks(training.X):
            own_spreads, spreads = np.split(spreads, [block.shape[1]])
            block = block[rows]
            block.data /= per_entry(block, own_spreads)
            crowding.append(counter.mean_digammas(block))
        estimates = digamma(len(rows)) + digamma(n_neighbors).mean() - np.concatenate(crowding)
        estimates = estimates.round(12)
        return Ranking(estimates.clip(0), best_first(estimates))
