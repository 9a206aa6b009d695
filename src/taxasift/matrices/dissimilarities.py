"""Ecological dissimilarities between samples, from 0 for alike to 1 for nothing shared."""

import numpy as np
from scipy import sparse

from taxasift.matrices.manhattan import manhattan


def bray_curtis(A: sparse.csr_array, B: sparse.csr_array) -> np.ndarray:
    """From each row of `A` to each row of `B`. Two empty samples are alike."""
    distances, other_sums = manhattan(A, B, np.ones(A.shape[1])), B.sum(axis=1)
    # Row by row, since one such matrix can fill the memory.
    for differences, own_sum in zip(distances, A.sum(axis=1), strict=True):
        most = own_sum + other_sums
        np.divide(differences, most, out=differences, where=most > 0)
    return distances


def jaccard(A: sparse.csr_array, B: sparse.csr_array) -> np.ndarray:
    """As `bray_curtis`, for tables of 0 and 1."""
    distances = bray_curtis(A, B)
    for row in distances:
        row *= 2 / (1 + row)
    return distances
