"""Any scikit-learn transformer as a step of a chain."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import ClassNamePrefixFeaturesOutMixin, clone
from sklearn.utils import check_array
from sklearn.utils._param_validation import HasMethods

from taxasift.errors import InputError
from taxasift.estimators.fitting import as_accepted, call_with_context, fit_with_context
from taxasift.matrices.entries import Matrix, tidy
from taxasift.transforms.base import TableTransform


class Foreign(TableTransform):
    """Give `transformer` our interface. Unless it only selects columns, it may do anything."""

    needs_abundances = False
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "transformer": [HasMethods(["fit", "transform"])]
    }

    def __init__(self, transformer: Any) -> None:
        self.transformer = transformer
        self.keeps_counts = hasattr(transformer, "get_support")
        self.may_be_negative = not self.keeps_counts
        self.reduces = isinstance(transformer, ClassNamePrefixFeaturesOutMixin)

    @property
    def name(self) -> str:
        return type(self.transformer).__name__

    def _validate_params(self) -> None:
        super()._validate_params()
        if hasattr(self.transformer, "_parameter_constraints"):
            self.transformer._validate_params()

    def fit_transform(self, X: Matrix, y: Any = None, totals: Any = None) -> Matrix:
        X, totals = self._checked(X, totals, reset=True)
        self.transformer_ = clone(self.transformer)
        fit_with_context(self.transformer_, X, y, totals=totals)
        output = self._apply(X, totals)
        self.n_outputs_ = output.shape[1]
        return output

    def _apply(self, X: Matrix, totals: np.ndarray) -> Matrix:
        output = call_with_context(
            self.transformer_.transform, as_accepted(self.transformer_, X), totals=totals
        )
        return tidy(check_array(output, accept_sparse="csr", dtype=np.float64))

    def _names_after(self, names: np.ndarray) -> np.ndarray:
        if hasattr(self.transformer_, "get_feature_names_out"):
            return self.transformer_.get_feature_names_out(names)
        if self.n_outputs_ == len(names) and not self.reduces:
            return names
        return np.array([f"{self.name}{number + 1}" for number in range(self.n_outputs_)])

    def taxonomy_after(self, taxonomy: pd.DataFrame) -> pd.DataFrame:
        if self.keeps_counts:
            return taxonomy[self.transformer_.get_support()]
        if self.n_outputs_ != len(taxonomy):
            raise InputError(f"aggregate cannot follow {self.name}: it needs taxa, not components.")
        return taxonomy
