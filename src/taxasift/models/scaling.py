"""Standardisation that keeps a sparse table sparse."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from taxasift.matrices.entries import Matrix, dense


@dataclass(frozen=True)
class Scaling:
    """Brings each column to unit variance, within the range that it had in training.

    A taxon that was rare in training can bloom in a new sample, hundreds of standard deviations
    out, and one such value would ruin a linear prediction: hence the range. Only columns without
    zeros are centred, since every model has an intercept and centring merely helps its solver.
    """

    low: np.ndarray
    high: np.ndarray
    centre: np.ndarray
    factor: np.ndarray

    @classmethod
    def learn(cls, X: Matrix) -> Self:
        X = sparse.csc_array(X, dtype=np.float64, copy=True)
        X.sum_duplicates()
        low, high = dense(X.min(axis=0)).ravel(), dense(X.max(axis=0)).ravel()
        mean, variance = mean_variance_axis(X, axis=0)
        factor = np.divide(1, np.sqrt(variance), np.zeros_like(mean), where=high > low)
        return cls(low, high, mean * (X.count_nonzero(axis=0) == X.shape[0]), factor)

    def apply(self, X: Matrix) -> sparse.csr_array:
        X = sparse.csr_array(X, dtype=np.float64, copy=True)
        X.sum_duplicates()
        centred = np.flatnonzero(self.centre)
        if X[:, centred].nnz < X.shape[0] * len(centred):
            X = _store_zeros(X, centred)
        column = X.indices
        clipped = X.data.clip(self.low[column], self.high[column])
        X.data = (clipped - self.centre[column]) * self.factor[column]
        return X


def _store_zeros(X: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    """Make every cell of some columns explicit, so that their zeros are shifted too."""
    cells = X.tocoo()
    rows = np.r_[cells.row, np.repeat(np.arange(X.shape[0]), len(columns))]
    indices = np.r_[cells.col, np.tile(columns, X.shape[0])]
    values = np.r_[cells.data, np.zeros(len(rows) - cells.nnz)]
    return sparse.csr_array((values, (rows, indices)), X.shape)
