"""Small operations that work alike on dense and sparse matrices."""

import numpy as np
from scipy import sparse

from taxasift.types import Matrix


def dense(X: Matrix) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def varying_columns(X: Matrix) -> np.ndarray:
    """A mask of the columns that hold more than one value."""
    if sparse.issparse(X):
        X = X.tocsc()
    return dense(X.max(axis=0)).ravel() > dense(X.min(axis=0)).ravel()
