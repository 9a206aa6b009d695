"""Transforms to a logarithmic scale."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from taxasift.estimators.sklearn_private import Interval
from taxasift.matrices.entries import Matrix, per_entry, whole_numbers
from taxasift.transforms.base import TableTransform, with_values


class Log(TableTransform):
    """log(1 + x / pseudocount): the usual log(x + pseudocount), shifted so that zeros stay zero.

    Parameters
    ----------
    pseudocount : float, optional
        On the scale of the data. By default one read: 1 for whole counts, and otherwise the
        smallest non-zero training value.
    """

    valid_settings: ClassVar[dict[str, Any]] = {
        "pseudocount": [Interval(Real, 0, None, closed="neither"), None]
    }

    def __init__(self, pseudocount: float | None = None) -> None:
        self.pseudocount = pseudocount

    def _learn(self, X: sparse.csr_array, totals: np.ndarray) -> None:
        self.pseudocount_ = self.pseudocount or (1.0 if whole_numbers(X) else X.data.min())

    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        return with_values(X, np.log1p(X.data / self.pseudocount_))


class CLR(Log):
    """The centred log-ratio: log(x + pseudocount), less its mean over the sample's taxa.

    The result is dense. `pseudocount` is as in `Log`.
    """

    may_be_negative = True

    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        logs = super()._apply(X, totals)
        centred = np.empty(X.shape)
        centres = logs.sum(axis=1) / X.shape[1]
        centred[:] = -centres[:, None]
        centred[per_entry(logs, np.arange(X.shape[0])), logs.indices] += logs.data
        return centred


class RCLR(TableTransform):
    """The log of each non-zero value, less the mean of those logs. Zeros stay zero."""

    may_be_negative = True

    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        logs = np.log(X.data)
        centres = with_values(X, logs).sum(axis=1) / np.maximum(np.diff(X.indptr), 1)
        centred = logs - per_entry(X, centres)
        # A value at the geometric mean is 0, not rounding error that would pass for variation.
        return with_values(X, np.where(abs(centred) < 1e-12, 0, centred))
