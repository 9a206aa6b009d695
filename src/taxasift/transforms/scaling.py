"""Transforms that rescale each sample and learn nothing."""

import numpy as np
from scipy import sparse

from taxasift.errors import InputError
from taxasift.matrices.entries import Matrix
from taxasift.matrices.kernels import View, view_of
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
        return _view(X, totals, "relative")

    def totals_after(self, output: Matrix, totals: np.ndarray) -> np.ndarray:
        return np.sign(totals)


class Hellinger(TableTransform):
    """The square root of relative abundance."""

    needs_totals = True

    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        return _view(X, totals, "hellinger")


class Presence(TableTransform):
    """1 where a taxon was seen, and 0 elsewhere."""

    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        return with_values(X, np.ones(X.nnz))


def _view(X: sparse.csr_array, totals: np.ndarray, view: View) -> sparse.csr_array:
    if (totals[np.diff(X.indptr) > 0] <= 0).any():
        raise InputError("'totals' must be above 0 for every sample that holds a taxon.")
    return view_of(X, totals, view)
