"""Column statistics that read a table once and keep it sparse."""

import numpy as np
from scipy import sparse

from taxasift.matrices.compiling import compiled
from taxasift.matrices.entries import Matrix, compress_rows, dense, tidy


def canonical(X: Matrix) -> Matrix:
    """Sparse if most values are zero and dense otherwise, so that the form passed is moot."""
    X = tidy(X)
    n_non_zero = X.nnz if sparse.issparse(X) else np.count_nonzero(X)
    if 2 * n_non_zero > X.shape[0] * X.shape[1]:
        return np.ascontiguousarray(dense(X))
    return X if sparse.issparse(X) else compress_rows(X)


def means_and_squares(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and sum of squared deviations, exactly 0 for a constant column."""
    n_samples, n_taxa = X.shape
    if sparse.issparse(X):
        means, squares, doubtful = _sparse_moments(X.data, _unsigned_columns(X), n_samples, n_taxa)
        if doubtful.any():
            means[doubtful], squares[doubtful] = means_and_squares(X[:, doubtful].toarray())
        return means, squares
    # Deviations from the first row lose no digits where a column's mean dwarfs its spread.
    sums, squares = np.zeros(n_taxa), np.zeros(n_taxa)
    for rows in np.array_split(X, min(n_samples, 1 + X.size // 2**16)):
        deviations = rows - X[0]
        sums += deviations.sum(axis=0)
        squares += np.einsum("ij,ij->j", deviations, deviations)
    shifts = sums / n_samples
    return X[0] + shifts, squares - sums * shifts


def _unsigned_columns(X: sparse.csr_array) -> np.ndarray:
    # One type means one compilation, and an unsigned one spares the check for negative positions.
    return X.indices.astype(np.int32, copy=False).view(np.uint32)


@compiled()
def _sparse_moments(
    values: np.ndarray, columns: np.ndarray, n_samples: int, n_taxa: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The one-pass formula, and the columns in which it loses more than two digits."""
    sums = np.zeros((n_taxa, 2))
    for entry in range(len(values)):
        value, column = values[entry], columns[entry]
        sums[column, 0] += value
        sums[column, 1] += value * value
    means, squares, doubtful = np.empty(n_taxa), np.empty(n_taxa), np.empty(n_taxa, dtype=np.bool_)
    for taxon in range(n_taxa):
        means[taxon] = sums[taxon, 0] / n_samples
        squares[taxon] = sums[taxon, 1] - sums[taxon, 0] * means[taxon]
        doubtful[taxon] = squares[taxon] < 0.01 * sums[taxon, 1]
    return means, squares, doubtful


def class_sums(X: Matrix, labels: np.ndarray) -> np.ndarray:
    """Each class's column sums, of shape (n_classes, n_taxa)."""
    n_classes, n_taxa = labels.max() + 1, X.shape[1]
    if not sparse.issparse(X):
        return (labels == np.arange(n_classes)[:, None]) @ X
    sums = np.zeros((n_classes, n_taxa))
    _add_rows(X.data, _unsigned_columns(X), X.indptr.astype(np.int64), labels, sums)
    return sums


@compiled()
def _add_rows(
    values: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
) -> None:
    for row in range(len(labels)):
        of_class = sums[labels[row]]
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            of_class[columns[entry]] += values[entry]


def squares_between_classes(X: Matrix, means: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The part of each column's sum of squared deviations that the class means explain."""
    squares = np.zeros(X.shape[1])
    for sums, size in zip(class_sums(X, labels), np.bincount(labels), strict=True):
        squares += (sums - size * means) ** 2 / size
    return squares


def correlations(X: Matrix, squares: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Pearson's r of each column with `y`, given the columns' sums of squared deviations."""
    centred = y - y.mean()
    return (X.T @ centred / np.sqrt(squares * (centred @ centred))).clip(-1, 1)
