"""The filter of rare taxa."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.errors import InputError
from taxasift.estimators.sklearn_private import Interval
from taxasift.matrices.entries import Matrix
from taxasift.transforms.base import TableTransform


class Prevalence(TableTransform):
    """Keep the taxa seen in at least `min_share` of the training samples."""

    keeps_counts = True
    valid_settings: ClassVar[dict[str, Any]] = {"min_share": [Interval(Real, 0, 1, closed="both")]}

    def __init__(self, min_share: float = 0.1) -> None:
        self.min_share = min_share

    def _learn(self, X: sparse.csr_array, totals: np.ndarray) -> None:
        shares = np.bincount(X.indices, minlength=X.shape[1]) / X.shape[0]
        self.kept_ = np.flatnonzero(shares >= self.min_share)
        if not len(self.kept_):
            raise InputError(
                f"prevalence: no taxon is in {self.min_share:.0%} of the samples. "
                f"Lower 'min_share'; the most widespread taxon is in {shares.max():.1%}."
            )

    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        return X[:, self.kept_]

    def _names_after(self, names: np.ndarray) -> np.ndarray:
        return names[self.kept_]

    def taxonomy_after(self, taxonomy: pd.DataFrame) -> pd.DataFrame:
        return taxonomy.iloc[self.kept_]
