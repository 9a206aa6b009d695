"""A table's non-zero cells, sorted once for all the trees that are grown on it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from taxasift.errors import InputError
from taxasift.trees.entries import COLUMN_SHIFT, MAX_COLUMNS, MAX_ROWS, ROW_BITS, SIDE_SHIFT
from taxasift.types import Matrix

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
        if sparse.issparse(X):
            X = sparse.csc_array(X)
        width = int(np.clip(_ENTRIES_PER_PIECE * n_columns / (X.size + 1), 1, _COLUMNS_PER_PIECE))
        pieces = [_sort(X[:, first : first + width], first) for first in range(0, n_columns, width)]
        entries, sizes, values = (np.concatenate(part) for part in zip(*pieces, strict=True))
        return cls(n_rows, entries, values, np.append(0, np.cumsum(sizes)))


def _sort(piece: Matrix, first_column: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    piece = sparse.csc_array(piece.astype(np.float32))
    piece.sum_duplicates()
    piece.eliminate_zeros()
    sizes = np.diff(piece.indptr).astype(np.int64)
    columns = np.repeat(np.arange(len(sizes)), sizes)

    # The bits of a float order its magnitudes, so one integer sort by (column, sign, falling
    # magnitude, row) does all the work.
    bits = piece.data.view(np.uint32).astype(np.int64) ^ _MAGNITUDE
    keys = np.sort((columns << 32 | bits) << ROW_BITS | piece.indices)
    levels, rows = np.divmod(keys, 1 << ROW_BITS)
    values = (levels ^ _MAGNITUDE).astype(np.uint32).view(np.float32)

    new_level = np.diff(levels, prepend=-1) != 0
    ranks = np.maximum.accumulate(np.arange(len(keys)) * new_level) - piece.indptr[columns]
    sides = (columns + first_column) << COLUMN_SHIFT | (levels >> 31 & 1) << SIDE_SHIFT
    return sides | ranks << ROW_BITS | rows, sizes, values
