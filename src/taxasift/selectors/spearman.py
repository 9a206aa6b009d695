"""Rank correlation with a numeric target."""

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from taxasift.matrices.entries import per_entry
from taxasift.selectors.base import Ranking, TaxonSelector, Training
from taxasift.selectors.columns import correlations
from taxasift.selectors.ranks import column_blocks, stored_ranks


class Spearman(TaxonSelector):
    """Rank taxa by the absolute value of Spearman's rho. Tied values share their mean rank."""

    tasks = ("regression",)

    def _rank(self, training: Training) -> Ranking:
        y_ranks = rankdata(training.y)
        rhos = [_rho(block, y_ranks) for block in column_blocks(training.X)]
        return Ranking(abs(np.concatenate(rhos)))


def _rho(X: sparse.csc_array, y_ranks: np.ndarray) -> np.ndarray:
    # Ranks are counted from the rank that the zeros share, which keeps them sparse.
    n_samples, starts = X.shape[0], X.indptr[:-1]
    n_zeros = n_samples - np.diff(X.indptr)
    n_negative = np.add.reduceat(X.data < 0, starts, dtype=np.intp)
    ranks = stored_ranks(X) - per_entry(X, n_negative + 0.5)
    ranks += np.copysign(per_entry(X, n_zeros / 2), X.data)
    squares = np.add.reduceat(ranks**2, starts) - np.add.reduceat(ranks, starts) ** 2 / n_samples
    return correlations(sparse.csc_array((ranks, X.indices, X.indptr), X.shape), squares, y_ranks)
