"""The stored values of a table: their layout, and what kind of numbers they are."""

import numpy as np
from scipy import sparse

from taxasift.errors import InputError
from taxasift.types import Matrix


def tidy(X: Matrix) -> Matrix:
    """An array as it is, or a `csr_array` with sorted indices and no repeats or stored zeros."""
    if not sparse.issparse(X):
        return X
    if not isinstance(X, sparse.csr_array):
        X = sparse.csr_array(X)
    if not (X.has_canonical_format and (X.data != 0).all()):
        X = X.copy()
        X.sum_duplicates()
        X.eliminate_zeros()
    return X


def by_column(X: Matrix) -> Matrix:
    return X.tocsc() if sparse.issparse(X) else X


def stored_values(X: Matrix) -> np.ndarray:
    return X.data if sparse.issparse(X) else X


def whole_numbers(X: Matrix) -> bool:
    values = stored_values(X)
    return bool((values == np.rint(values)).all())


def refuse_negative(X: Matrix, method: str) -> None:
    if (lowest := stored_values(X).min(initial=0)) < 0:
        raise InputError(
            f"Negative values in data passed to {method}, such as {lowest:.3g}. It needs "
            "abundances, so it cannot follow clr, rclr, pca or pcoa."
        )
