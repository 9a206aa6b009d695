"""Any scikit-learn transformer as a step of a chain."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import ClassNamePrefixFeaturesOutMixin, clone
from sklearn.utils import check_array

from taxasift.errors import InputError
from taxasift.estimators.fitting import apply_estimator, check_settings, fit_estimator
from taxasift.estimators.nested import parts_of, takes_itself
from taxasift.estimators.sklearn_private import HasMethods
from taxasift.matrices.entries import Matrix, tidy
from taxasift.transforms.base import SupervisedTransform


class Foreign(SupervisedTransform):
    """Give `transformer` our interface. Unless it only selects columns, it may do anything."""

    needs_abundances = False
    valid_settings: ClassVar[dict[str, Any]] = {"transformer": [HasMethods(["fit", "transform"])]}

    def __init__(self, transformer: Any) -> None:
        self.transformer = transformer
        self.keeps_counts = hasattr(transformer, "get_support")
        self.may_be_negative = not self.keeps_counts
        self.reduces = isinstance(transformer, ClassNamePrefixFeaturesOutMixin)

    @property
    def name(self) -> str:
        return type(self.transformer).__name__

    def check_parts(self) -> None:
        check_settings(self.transformer)

    @property
    def needs_totals(self) -> bool:  # type: ignore[override]
        parts = [self.transformer, *parts_of(self.transformer)]
        return any(takes_itself(part, "totals") for part in parts) and not self.keeps_counts

    def _fit_transformed(
        self, X: Matrix, y: Any, totals: np.ndarray, groups: Any
    ) -> tuple[Matrix, np.ndarray]:
        self.transformer_ = clone(self.transformer)
        fit_estimator(self.transformer_, X, y, groups=groups, totals=totals)
        output, totals = self._transformed(X, totals)
        self.n_outputs_ = output.shape[1]
        return output, totals

    def _apply(self, X: Matrix, totals: np.ndarray) -> Matrix:
        output = apply_estimator(self.transformer_, "transform", X, totals=totals)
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
