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


def compress_rows(X: np.ndarray) -> sparse.csr_array:
    """`csr_array(X)`, without SciPy's slow detour through coordinates."""
    present = X != 0
    columns = np.broadcast_to(np.arange(X.shape[1], dtype=np.int32), X.shape)[present]
    starts = np.concatenate([[0], np.count_nonzero(present, axis=1).cumsum()])
    index_type = sparse.get_index_dtype(maxval=starts[-1])
    return sparse.csr_array((X[present], columns, starts.astype(index_type)), shape=X.shape)


def per_entry(X: Matrix, values: np.ndarray) -> np.ndarray:
    """Repeat a value per row of a CSR matrix, or per column of a CSC one, for each stored entry."""
    return np.repeat(values, np.diff(X.indptr))
