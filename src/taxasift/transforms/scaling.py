"""Transforms that rescale each sample and learn nothing."""

import numpy as np
from scipy import sparse

from taxasift.errors import InputError
from taxasift.matrices.entries import Matrix, proportions
from taxasift.transforms.base import TableTransform, with_values


class Counts(TableTransform):
    """Leave the values as they are."""

    needs_abundances = False
    keeps_counts = True

    def _apply(self, X: Matrix, totals: np.ndarray) -> Matrix:
        return X


class Relative(TableTransform):
    """Divide by the sample's total. An empty sample stays empty."""

    needs_totals = True

    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        return with_values(X, _shares(X, totals))

    def totals_after(self, output: Matrix, totals: np.ndarray) -> np.ndarray:
        return np.sign(totals)


class Hellinger(TableTransform):
    """The square root of relative abundance."""

    needs_totals = True

    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        return with_values(X, np.sqrt(_shares(X, totals)))


class Presence(TableTransform):
    """1 where a taxon was seen, and 0 elsewhere."""

    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        return with_values(X, np.ones(X.nnz))


def _shares(X: sparse.csr_array, totals: np.ndarray) -> np.ndarray:
    if (totals[np.diff(X.indptr) > 0] <= 0).any():
        raise InputError("'totals' must be above 0 for every sample that holds a taxon.")
    return proportions(X, totals)
