"""How whole-sample totals get from one step of a `Pipeline` to the next.

A step that drops or rescales taxa records the totals that go with the very table it returns,
and the next step looks them up. The table stays an ordinary array, matrix or data frame.
"""

import weakref
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.utils import check_array

from taxasift.errors import InputError
from taxasift.estimators.labelled import label_of
from taxasift.estimators.requests import RequestsContext
from taxasift.matrices.entries import Matrix


@dataclass(frozen=True)
class Totals:
    """Totals on the scale of a table, and the `totals=` that they derive from, if any."""

    values: np.ndarray
    given: np.ndarray | None = None


class _Fitted(Enum):
    WITHOUT_TOTALS = "without totals"
    ON_WHOLE_SAMPLES = "with totals that equal the row sums"
    ON_SOME_TAXA = "with other totals"
    RESCALED = "with an earlier step's totals in place of the routed ones"


# By the identity of a living table: its row sums, which betray a later change, and its totals.
_CARRIED: dict[int, tuple[np.ndarray, Totals]] = {}


def carry(table: Matrix, totals: Totals) -> Matrix:
    """Record the totals of a table that no one else holds yet."""
    _CARRIED[id(table)] = (row_sums(table), totals)
    weakref.finalize(table, _CARRIED.pop, id(table), None)
    return table


def row_sums(X: Matrix) -> np.ndarray:
    if not (sparse.issparse(X) or isinstance(X, np.ndarray)):
        X = check_array(X, accept_sparse=True, ensure_all_finite=False, ensure_min_features=0)
    return np.asarray(X.astype(np.float64, copy=False).sum(axis=1)).ravel()


def sample_totals(X: Matrix, totals: Any) -> np.ndarray:
    """The given totals, checked, or else the row sums."""
    if totals is None:
        return row_sums(X)
    totals, n_samples = np.array(totals, dtype=np.float64), _n_rows(X)
    if totals.shape != (n_samples,) or not np.isfinite(totals).all():
        raise InputError(f"'totals' must hold one finite number for each of {n_samples} samples.")
    return totals


def _n_rows(X: Matrix) -> int:
    return X.shape[0] if hasattr(X, "shape") else len(np.asarray(X))


def _known_totals(X: Matrix, given: Any) -> Totals | None:
    sums, carried = _CARRIED.get(id(X), (None, None))
    if sums is not None and not np.array_equal(sums, row_sums(X)):
        carried = None
    if carried is None and (labels := label_of(X, "totals")) is not None:
        carried = Totals(labels, labels)
    if given is None:
        return carried
    given = sample_totals(X, given)
    # Routing hands every step the same totals, which an earlier step may have rescaled.
    routed = get_config()["enable_metadata_routing"]
    if routed and carried and carried.given is not None and np.array_equal(carried.given, given):
        return carried
    return Totals(given, given)


class TakesTotals(RequestsContext):
    """Finds the totals of a table, in the same way when fitting and afterwards."""

    _fitted_totals = _Fitted.WITHOUT_TOTALS

    def _training_totals(self, X: Matrix, given: Any) -> Totals | None:
        """The given or carried totals; None where the row sums stand in for them."""
        totals = _known_totals(X, given)
        if totals is None:
            self._fitted_totals = _Fitted.WITHOUT_TOTALS
        elif given is not None and not np.array_equal(totals.values, given):
            self._fitted_totals = _Fitted.RESCALED
        elif np.allclose(totals.values, row_sums(X), rtol=1e-6, atol=0):
            self._fitted_totals = _Fitted.ON_WHOLE_SAMPLES
        else:
            self._fitted_totals = _Fitted.ON_SOME_TAXA
        return totals

    def _new_totals(self, X: Matrix, given: Any, *, needed: bool = True) -> Totals | None:
        """Totals of the kind met in training. If they are lost: an error, or None if not needed."""
        fitted = self._fitted_totals
        without = given is None and fitted is _Fitted.WITHOUT_TOTALS
        totals = None if without else _known_totals(X, given)
        if totals is None and fitted in (_Fitted.WITHOUT_TOTALS, _Fitted.ON_WHOLE_SAMPLES):
            return Totals(row_sums(X))
        if totals and not (fitted is _Fitted.RESCALED and totals.values is totals.given):
            return totals
        if needed:
            raise InputError(
                f"{type(self).__name__} was fitted with whole-sample totals, which this table "
                "does not bring. Pass it straight from the same earlier steps, as a Pipeline "
                "does, or give `totals=` on the table's scale both to `fit` and here."
            )
        return None
