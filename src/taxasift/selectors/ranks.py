"""The order of the non-zero values within each column, for all columns at once."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse

from taxasift.matrices.entries import Matrix, by_column, compress_rows, per_entry

# Small enough for the processor's cache, and so for memory too.
ENTRIES_PER_BLOCK = 2**16


def column_blocks(X: Matrix) -> Iterator[sparse.csc_array]:
    """Runs of adjacent columns. A dense table is never compressed as a whole."""
    X = by_column(X)
    starts = X.indptr if sparse.issparse(X) else np.arange(X.shape[1] + 1) * X.shape[0]
    firsts = np.searchsorted(starts, np.arange(0, starts[-1], ENTRIES_PER_BLOCK))
    for first, end in pairwise(np.unique([0, *firsts, X.shape[1]])):
        block = X[:, first:end]
        yield block if sparse.issparse(X) else compress_rows(np.ascontiguousarray(block.T)).T


def ascending_entries(X: sparse.csc_array, values: np.ndarray) -> np.ndarray:
    """The positions that sort `values`, one for each stored entry, within each column."""
    by_value = np.argsort(values)
    # Two plain sorts, the second of packed integers, are several times faster than `lexsort`.
    keys = per_entry(X, np.arange(X.shape[1]) << 32)[by_value] | np.arange(X.nnz)
    keys.sort()
    return by_value[keys & 0xFFFFFFFF]


def stored_ranks(X: sparse.csc_array) -> np.ndarray:
    """Each stored value's rank, from 1, among those of its column. Ties share their mean rank."""
    order = ascending_entries(X, X.data)
    ascending = X.data[order]
    starts_run = np.ones(X.nnz + 1, dtype=bool)
    starts_run[1:-1] = ascending[1:] != ascending[:-1]
    starts_run[X.indptr] = True
    bounds = np.flatnonzero(starts_run)
    ranks = np.empty(X.nnz)
    ranks[order] = np.repeat((bounds[:-1] + bounds[1:] + 1) / 2, np.diff(bounds))
    return ranks - per_entry(X, X.indptr[:-1])
