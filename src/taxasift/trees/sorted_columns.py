"""A table's non-zero cells, sorted once for all the trees that are grown on it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from taxasift.errors import InputError
from taxasift.matrices.entries import Matrix, compress_rows
from taxasift.trees.entries import MAX_COLUMNS, MAX_ROWS, ROW_BITS, ROW_MASK, SIDE_SHIFT, kernel

# Sorting in pieces bounds the temporary arrays and keeps them in the processor's cache.
_ENTRIES_PER_PIECE = 1 << 16
_COLUMNS_PER_PIECE = 1 << (31 - ROW_BITS)
_MAGNITUDE = (1 << 31) - 1
_MAX_ENTRIES = 300_000_000


@dataclass(frozen=True)
class SortedColumns:
    """Packed entries, column by column (see `taxasift.trees.entries`).

    Attributes
    ----------
    origins : ndarray of shape (n_columns + 1,)
        The position of each column's first entry.
    values : ndarray
        The value of each entry, in single precision as in scikit-learn's trees.
    """

    n_rows: int
    entries: np.ndarray
    values: np.ndarray
    origins: np.ndarray

    @classmethod
    def of(cls, X: Matrix) -> Self:
        n_rows, n_columns = X.shape
        if n_rows > MAX_ROWS or n_columns > MAX_COLUMNS or X.size > _MAX_ENTRIES:
            raise InputError(
                f"Trees take up to {MAX_ROWS:,} samples, {MAX_COLUMNS:,} taxa and "
                f"{_MAX_ENTRIES:,} stored values, not {n_rows:,} x {n_columns:,} with {X.size:,}."
            )
        width = int(np.clip(_ENTRIES_PER_PIECE * n_columns / (X.size + 1), 1, _COLUMNS_PER_PIECE))
        X = _single_precision_columns(X)
        origins = X.indptr.astype(np.int64)
        entries, values = np.empty(X.nnz, np.int64), np.empty(X.nnz, np.float32)
        for first in range(0, n_columns, width):
            bounds = origins[first : first + width + 1]
            piece = slice(bounds[0], bounds[-1])
            _sort(X.data[piece], X.indices[piece], bounds, first, entries[piece], values[piece])
        return cls(n_rows, entries, values, origins)


def _single_precision_columns(X: Matrix) -> sparse.csc_array:
    if not sparse.issparse(X):
        return compress_rows(np.ascontiguousarray(X.T, dtype=np.float32)).T
    X = sparse.csc_array(X, copy=X.format == "csc")
    X.sum_duplicates()
    X.data = X.data.astype(np.float32, copy=False)
    X.eliminate_zeros()
    return X


def _sort(
    data: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    first_column: int,
    entries: np.ndarray,
    values: np.ndarray,
) -> None:
    # The bits of a float order its magnitudes, so one integer sort by (column, sign, falling
    # magnitude, row) does all the work.
    entries[:] = np.repeat(np.arange(len(bounds) - 1) << 32, np.diff(bounds))
    entries |= data.view(np.uint32) ^ _MAGNITUDE
    entries <<= ROW_BITS
    entries |= rows
    entries.sort()
    _pack(entries, first_column, values.view(np.uint32))


@kernel
def _pack(keys: np.ndarray, first_column: int, value_bits: np.ndarray) -> None:
    """Turn sorted keys into entries, in place."""
    previous, start, rank = -1, 0, 0
    for i in range(len(keys)):
        level = keys[i] >> ROW_BITS
        start = start if level >> 32 == previous >> 32 else i
        rank = rank if level == previous else i - start
        previous = level
        value_bits[i] = level ^ _MAGNITUDE
        side = (level >> 31) + 2 * first_column
        keys[i] = side << SIDE_SHIFT | rank << ROW_BITS | keys[i] & ROW_MASK
