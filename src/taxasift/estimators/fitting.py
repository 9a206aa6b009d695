"""Calling any scikit-learn-compatible estimator with the input and context that it takes."""

from contextlib import nullcontext
from inspect import signature
from threading import RLock
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import get_tags

from taxasift.matrices.entries import Matrix, dense

# liblinear and libsvm draw from one random generator per process and release the GIL, so two
# fits at once would make each other's results depend on timing.
_SHARED_GENERATOR = RLock()


def is_ours(estimator: Any) -> bool:
    return type(estimator).__module__.startswith("taxasift.")


def as_accepted(estimator: Any, X: Matrix) -> Matrix:
    """`X` itself for our estimators. Others may change their input, so they get a copy."""
    if is_ours(estimator):
        return X
    if not sparse.issparse(X):
        return X.copy()
    return with_short_indices(X).copy() if get_tags(estimator).input_tags.sparse else dense(X)


def with_short_indices(X: Matrix) -> sparse.csr_array:
    """Many of scikit-learn's solvers take 32-bit indices only."""
    X = sparse.csr_array(X, dtype=np.float64)
    if not X.has_canonical_format:
        X = X.tocoo().tocsr()
    return sparse.csr_array((X.data, *sparse.safely_cast_index_arrays(X, np.int32)), X.shape)


def call_with_context(method: Any, X: Matrix, *arguments: Any, **context: Any) -> Any:
    """Call an estimator's bound method with those of `context` that it names as parameters."""
    named = signature(method).parameters
    taken = {name: value for name, value in context.items() if name in named and value is not None}
    return method(X, *arguments, **taken)


def fit_with_context(
    estimator: Any,
    X: Matrix,
    y: np.ndarray,
    groups: np.ndarray | None = None,
    totals: np.ndarray | None = None,
) -> Any:
    with _SHARED_GENERATOR if _draws_from_shared_generator(estimator) else nullcontext():
        call_with_context(estimator.fit, as_accepted(estimator, X), y, groups=groups, totals=totals)
    return estimator


def _draws_from_shared_generator(estimator: Any) -> bool:
    settings = estimator.get_params()
    parts = [estimator, *settings.values()]
    return any(
        getattr(part, "solver", None) == "liblinear"
        or getattr(part, "probability", None) is True
        or type(part).__name__.startswith("LinearSV")
        for part in parts
    )
