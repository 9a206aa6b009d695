"""Taking out of some columns what others explain."""

import numpy as np
from scipy import linalg

_TINY = 1e-8


def standardised(columns: np.ndarray) -> np.ndarray:
    """The columns that vary, with mean 0 and variance 1."""
    columns = columns[:, np.ptp(columns, axis=0) > 0]
    return (columns - columns.mean(axis=0)) / columns.std(axis=0)


def span_of(columns: np.ndarray) -> np.ndarray:
    """An orthonormal basis, for columns on a scale of about 1. Rounding errors span nothing."""
    if not columns.size:
        return columns
    basis, lengths, _ = linalg.svd(columns, full_matrices=False, lapack_driver="gesvd")
    return basis[:, lengths > _TINY * max(lengths[0], 1)]


def without(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    return values - basis @ (basis.T @ values)
