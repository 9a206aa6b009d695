"""What all transforms share: checks of the input, sample totals and names."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data

from taxasift.errors import InputError
from taxasift.matrices.entries import Matrix, compress_rows, dense, refuse_negative, tidy


class TableTransform(TransformerMixin, BaseEstimator):
    """Base class of the transforms. A subclass implements `_apply`, and `_learn` if it learns.

    A sample's output depends on that sample and the fitted state alone. `totals` are the
    samples' totals before any taxon was removed, and default to the row sums.

    Attributes
    ----------
    needs_reads : bool
        The input must be whole counts.
    needs_abundances : bool
        The input must be taxa, not components, and never negative.
    keeps_counts : bool
        The output is on the scale of the input.
    may_be_negative : bool
        The output can be negative even where the input is not.
    reduces : bool
        The outputs are components, not taxa.
    """

    needs_reads = False
    needs_abundances = True
    keeps_counts = False
    may_be_negative = False
    reduces = False
    _parameter_constraints: ClassVar[dict[str, Any]] = {}

    @property
    def name(self) -> str:
        """The name in settings and messages."""
        return type(self).__name__.lower()

    def _learn(self, X: sparse.csr_array, totals: np.ndarray) -> None:
        """Set the fitted attributes."""

    @abstractmethod
    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        """Transform `X`, without changing it."""

    def _names_after(self, names: np.ndarray) -> np.ndarray:
        return names

    def taxonomy_after(self, taxonomy: pd.DataFrame) -> pd.DataFrame:
        """The taxonomy of the outputs, given that of the inputs."""
        return taxonomy

    def totals_after(self, output: Matrix, totals: np.ndarray) -> np.ndarray:
        """The whole-sample totals on the scale of the output."""
        return totals if self.keeps_counts else output.sum(axis=1)

    def fit(self, X: Matrix, y: Any = None, totals: Any = None) -> Self:
        self._validate_params()
        self._learn(*self._checked(X, totals, reset=True))
        return self

    def transform(self, X: Matrix, totals: Any = None) -> Matrix:
        check_is_fitted(self)
        return _in_form_of(X, self._apply(*self._checked(X, totals, reset=False)))

    def fit_transform(self, X: Matrix, y: Any = None, totals: Any = None) -> Matrix:
        self._validate_params()
        return _in_form_of(X, self._learn_and_apply(*self._checked(X, totals, reset=True)))

    def _learn_and_apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        self._learn(X, totals)
        return self._apply(X, totals)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        names = self._names_after(_check_feature_names_in(self, input_features))
        return np.asarray(names, dtype=object)

    def _checked(self, X: Matrix, totals: Any, *, reset: bool) -> tuple[Matrix, np.ndarray]:
        X = tidy(validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=reset))
        if self.needs_abundances:
            refuse_negative(X, self.name)
            X = X if sparse.issparse(X) else compress_rows(X)
        return X, sample_totals(X, totals)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = self.needs_abundances
        return tags


def sample_totals(X: Matrix, totals: Any) -> np.ndarray:
    if totals is None:
        return X.sum(axis=1)
    totals = np.asarray(totals, dtype=np.float64)
    if totals.shape != X.shape[:1] or not np.isfinite(totals).all():
        raise InputError(f"'totals' must hold one finite number for each of {X.shape[0]} samples.")
    return totals


def with_values(X: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """A table with the zeros of `X` and other values in place of its non-zero ones."""
    return tidy(sparse.csr_array((values, X.indices.copy(), X.indptr.copy()), shape=X.shape))


def _in_form_of(given: Matrix, output: Matrix) -> Matrix:
    return output if sparse.issparse(given) else dense(output)
