"""What a fitted model loses on held-out samples when one taxon is shuffled."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from taxasift.matrices.entries import Matrix, dense, per_entry
from taxasift.tasks.names import TaskName

_MOST_SHUFFLES = 5
_VALUES_PER_CALL = 4_000_000


def held_out_importance(
    predict: Callable[[Matrix, np.ndarray], np.ndarray],
    X_test: Matrix,
    observed: np.ndarray,
    task: TaskName,
    columns: np.ndarray,
    seed: int,
    n_draws: int = 100,
) -> np.ndarray:
    """The rise in mean squared error, or in Brier score, as each column is permuted.

    Parameters
    ----------
    predict : callable
        `predict(X, rows)` gives values (n,) or probabilities (n, n_classes), where `rows` names
        the row of `X_test` that each row of `X` came from.
    n_draws : int
        Small folds are shuffled several times, until each column has about this many draws.

    Returns
    -------
    ndarray of shape (len(columns),)
        NaN for a single test sample, which has no other to trade values with.
    """
    n_samples, columns = len(observed), np.asarray(columns, dtype=np.intp)
    if n_samples < 2:
        return np.full(len(columns), np.nan)
    X = sparse.csr_array(X_test) if sparse.issparse(X_test) else np.asarray(X_test)
    values = dense(X[:, columns])
    donors = _donors(n_samples, n_draws, seed)
    shuffle, rows, which = np.nonzero(values[donors] != values)
    replacements = values[donors[shuffle, rows], which]

    def losses(X: Matrix, rows: np.ndarray) -> np.ndarray:
        predicted = predict(X, rows)
        if task == "regression":
            return (predicted - observed[rows]) ** 2
        truth = observed[rows, None] == np.arange(predicted.shape[1])
        return ((predicted - truth) ** 2).sum(axis=1)

    intact = losses(X, np.arange(n_samples))
    rise = np.zeros(len(columns))
    step = max(_VALUES_PER_CALL * n_samples // max(X.size, 1), 1)
    for start in range(0, len(rows), step):
        batch = slice(start, start + step)
        altered = _replaced(X[rows[batch]], columns[which[batch]], replacements[batch])
        rises = losses(altered, rows[batch]) - intact[rows[batch]]
        rise += np.bincount(which[batch], rises, len(columns))
    return rise / donors.size


def _donors(n_samples: int, n_draws: int, seed: int) -> np.ndarray:
    """Permutations in which no sample keeps its own value, so small folds are not understated."""
    n_shuffles = min(-(-n_draws // n_samples), _MOST_SHUFFLES, n_samples - 1)
    ring = np.random.default_rng(seed).permutation(n_samples)
    return ring[(np.argsort(ring) + np.arange(1, n_shuffles + 1)[:, None]) % n_samples]


def _replaced(X: Matrix, columns: np.ndarray, values: np.ndarray) -> Matrix:
    """`X`, a copy that may be changed, with one new value in each row."""
    if not sparse.issparse(X):
        X[np.arange(len(columns)), columns] = values
        return X
    X.data[X.indices == per_entry(X, columns)] = 0
    bounds = np.arange(len(columns) + 1, dtype=X.indptr.dtype)
    return X + sparse.csr_array((values, columns.astype(bounds.dtype), bounds), shape=X.shape)
