"""Sums of absolute differences between samples, in time that follows the non-zero values.

Where both of two values are non-zero, |a - b| falls short of |a| + |b| by their overlap. So a
rare taxon costs one step for each pair of samples that hold it. Widespread taxa are faster in
dense blocks, which the processor takes many values at a time.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from taxasift.errors import InputError
from taxasift.matrices.compiling import compiled
from taxasift.matrices.entries import Matrix, by_column, dense, per_entry

# One samples x samples matrix then takes 3.2 GB.
MOST_SAMPLES = 20_000
_DENSE_PREVALENCE = 0.2
_BLOCK_WIDTH = 256


def refuse_too_many_samples(X: Matrix, method: str) -> None:
    if X.shape[0] > MOST_SAMPLES:
        raise InputError(
            f"{method} compares every pair of samples and takes up to {MOST_SAMPLES:,}, but the "
            f"table has {X.shape[0]:,}. Use fewer samples, or another method."
        )


def manhattan(A: Matrix, B: Matrix, scales: np.ndarray) -> np.ndarray:
    """Distances from the rows of `A` to those of `B`, with columns multiplied by `scales`."""
    within = A is B
    distances = np.zeros((A.shape[0], B.shape[0]))
    B = by_column(B)
    A = B if within else by_column(A)
    common, rare = _split_by_prevalence(B)
    left = _dense_blocks(A, common, scales)
    for _, block in _dense_blocks(B, common, scales):
        _add_differences(block if within else next(left)[1], block, within, distances)
    if len(rare):
        right = _sparse_part(B, rare, scales)
        rows = (right if within else _sparse_part(A, rare, scales)).tocsr()
        sizes = abs(rows).sum(axis=1), abs(right).sum(axis=1)
        _add_sparse_differences(_arrays(rows), _arrays(right), *sizes, within, distances)
    if within:
        mirror(distances)
    return distances


def weighted_differences(X: Matrix, weights: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """For each column, the sum over pairs of rows of weight x scaled absolute difference.

    `weights` is symmetric, with zeros on its diagonal. Each pair counts once.
    """
    sums, X = np.zeros(X.shape[1]), by_column(X)
    common, rare = _split_by_prevalence(X)
    for columns, block in _dense_blocks(X, common, scales):
        sums[columns] = _weigh_differences(block, weights)
    if len(rare):
        part = _sparse_part(X, rare, scales)
        overlaps = _weigh_overlaps(_arrays(part.tocsr()), _arrays(part), weights)
        sums[rare] = weights.sum(axis=1) @ abs(part) - overlaps
    return sums


def mirror(square: np.ndarray) -> None:
    """Add a matrix's transpose to it, in place and in tiles, since it can fill the memory."""
    for first in range(0, len(square), _BLOCK_WIDTH):
        end = first + _BLOCK_WIDTH
        both = square[first:end, :end] + square[:end, first:end].T
        square[first:end, :end], square[:end, first:end] = both, both.T


def _split_by_prevalence(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    common = np.ones(X.shape[1], dtype=bool)
    if sparse.issparse(X):
        common = np.diff(X.indptr) > _DENSE_PREVALENCE * X.shape[0]
    return np.flatnonzero(common), np.flatnonzero(~common)


def _dense_blocks(
    X: Matrix, columns: np.ndarray, scales: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    part = X[:, columns] if sparse.issparse(X) else X
    for first in range(0, len(columns), _BLOCK_WIDTH):
        chosen = columns[first : first + _BLOCK_WIDTH]
        block = dense(part[:, first : first + _BLOCK_WIDTH])
        yield chosen, np.multiply(block, scales[chosen], order="C")


def _sparse_part(X: sparse.csc_array, columns: np.ndarray, scales: np.ndarray) -> sparse.csc_array:
    part = X[:, columns]
    part.data *= per_entry(part, scales[columns])
    return part


def _arrays(X: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # Unsigned positions spare numba the check for negative ones.
    return X.data, X.indices.astype(np.uint32), X.indptr.astype(np.uint64)


@compiled(fastmath={"reassoc"})
def _add_differences(A: np.ndarray, B: np.ndarray, within: bool, distances: np.ndarray) -> None:
    for row in range(len(A)):
        for other in range(row if within else len(B)):
            total = 0.0
            for column in range(A.shape[1]):
                total += abs(A[row, column] - B[other, column])
            distances[row, other] += total


@compiled()
def _weigh_differences(X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    sums = np.zeros(X.shape[1])
    for row in range(len(X)):
        for other in range(row):
            weight = weights[row, other]
            if weight != 0:
                for column in range(X.shape[1]):
                    sums[column] += weight * abs(X[row, column] - X[other, column])
    return sums


@compiled()
def _add_sparse_differences(
    in_rows: tuple,
    in_columns: tuple,
    sizes: np.ndarray,
    other_sizes: np.ndarray,
    within: bool,
    distances: np.ndarray,
) -> None:
    values, columns, row_starts = in_rows
    other_values, others, column_starts = in_columns
    ends = (column_starts[:-1] if within else column_starts[1:]).copy()
    for row in range(len(sizes)):
        to_others = distances[row]
        for other in range(row if within else len(other_sizes)):
            to_others[other] += sizes[row] + other_sizes[other]
        for entry in range(row_starts[row], row_starts[row + 1]):
            a, column = values[entry], columns[entry]
            for partner in range(column_starts[column], ends[column]):
                b = other_values[partner]
                to_others[others[partner]] -= abs(a) + abs(b) - abs(a - b)
            # Within one table, each row meets the rows before it.
            ends[column] += np.uint64(within)


@compiled()
def _weigh_overlaps(in_rows: tuple, in_columns: tuple, weights: np.ndarray) -> np.ndarray:
    values, columns, row_starts = in_rows
    other_values, others, column_starts = in_columns
    ends = column_starts[:-1].copy()
    sums = np.zeros(len(ends))
    for row in range(len(weights)):
        to_others = weights[row]
        for entry in range(row_starts[row], row_starts[row + 1]):
            a, column, total = values[entry], columns[entry], 0.0
            for partner in range(column_starts[column], ends[column]):
                b = other_values[partner]
                total += to_others[others[partner]] * (abs(a) + abs(b) - abs(a - b))
            sums[column] += total
            ends[column] += np.uint64(1)
    return sums
