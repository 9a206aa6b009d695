"""Calling any scikit-learn-compatible estimator with the input and context that it takes."""

from contextlib import nullcontext
from threading import RLock
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import MetadataRequest, MetadataRouter

from taxasift.estimators.labelled import labelled
from taxasift.estimators.nested import (
    is_ours,
    join_routing,
    keep_groups_whole,
    parts_of,
    takes_itself,
)
from taxasift.estimators.requests import named_by, routing_of
from taxasift.estimators.sklearn_private import check_constraints
from taxasift.matrices.entries import Matrix, dense

# liblinear and libsvm draw from one random generator per process and release the GIL, so two
# fits at once would make each other's results depend on timing.
_SHARED_GENERATOR = RLock()


def check_settings(estimator: Any) -> None:
    """Raise a ValueError that names the first invalid setting, without fitting anything."""
    check_constraints(estimator)
    if hasattr(estimator, "check_parts"):
        estimator.check_parts()


def fit_estimator(
    estimator: Any, X: Matrix, y: Any, *, groups: Any = None, totals: Any = None
) -> Any:
    """Fit in place, giving `groups` and `totals` to every part that takes them.

    With groups, each `cv` in the estimator is replaced by one that keeps them whole.
    """
    context = _present(groups=groups, totals=totals)
    parts = list(parts_of(estimator)) if context else []
    splits = groups is not None and keep_groups_whole(estimator, y, context["groups"])
    nested = splits or _any_takes(parts, context)
    for part in parts if nested else ():
        join_routing(part)
    with _SHARED_GENERATOR if _draws_from_shared_generator(estimator) else nullcontext():
        _call(estimator, "fit", X, (y,), context, nested)
    return estimator


def apply_estimator(estimator: Any, method_name: str, X: Matrix, *, totals: Any = None) -> Any:
    """Call `predict`, `transform` or the like on what `fit_estimator` fitted."""
    context = _present(totals=totals)
    nested = _any_takes(list(parts_of(estimator)), context)
    return _call(estimator, method_name, X, (), context, nested)


def _present(**context: Any) -> dict[str, np.ndarray]:
    return {name: np.asarray(values) for name, values in context.items() if values is not None}


def _any_takes(parts: list[Any], context: dict[str, np.ndarray]) -> bool:
    return any(takes_itself(part, name) for part in parts for name in context)


def _call(
    estimator: Any,
    method: str,
    X: Matrix,
    arguments: tuple[Any, ...],
    context: dict[str, np.ndarray],
    nested: bool,
) -> Any:
    X = as_accepted(estimator, X)
    routing = routing_of(estimator) if context else MetadataRequest(owner=None)
    wanted, routes = routing.consumes(method, context), False
    if isinstance(routing, MetadataRouter):
        routes = bool(wanted) and not _stacks(estimator)
        # A router requests nothing for itself, even where a subclass names a parameter.
        wanted = (wanted if routes else set()) | named_by(estimator, method)
    taken = {name: values for name, values in context.items() if name in wanted}
    with config_context(enable_metadata_routing=routes):
        return getattr(estimator, method)(
            labelled(X, context) if nested else X, *arguments, **taken
        )


def _stacks(estimator: Any) -> bool:
    """Stacking forces all routed metadata on its final estimator, so labels alone must do."""
    return any(hasattr(part, "final_estimator") for part in [estimator, *parts_of(estimator)])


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


def _draws_from_shared_generator(estimator: Any) -> bool:
    settings = estimator.get_params()
    parts = [estimator, *settings.values()]
    return any(
        getattr(part, "solver", None) == "liblinear"
        or getattr(part, "probability", None) is True
        or type(part).__name__.startswith("LinearSV")
        for part in parts
    )
