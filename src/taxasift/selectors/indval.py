"""The indicator value of Dufrêne and Legendre."""

from math import ceil
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from taxasift.estimators.sklearn_private import Interval, StrOptions
from taxasift.matrices.entries import Matrix
from taxasift.selectors.base import Ranking, TaxonSelector, Training
from taxasift.selectors.columns import class_sums
from taxasift.selectors.targets import TARGET_BINS, as_classes


class IndVal(TaxonSelector):
    """Rank taxa by sqrt(specificity x fidelity) for the class that they indicate best.

    Fidelity is the share of the class's samples that hold the taxon.

    Parameters
    ----------
    percentile : float
        The percentage of the varying taxa to keep, where `n_features` is None.
    specificity : {"means", "totals"}
        The class's share of the class means, or of the plain totals, which favour large classes.
    n_permutations : int
        Shuffles of the samples' labels behind `p_values_`. They do not affect the selection.
    target_bins : int
        Quantile bins of a numeric target.

    Attributes
    ----------
    p_values_ : ndarray of shape (n_features_in_,)
        (1 + shuffles that score at least as high) / (1 + shuffles).
    """

    _positive_only = True
    valid_settings: ClassVar[dict[str, Any]] = {
        **TaxonSelector.valid_settings,
        **TARGET_BINS,
        "percentile": [Interval(Real, 0, 100, closed="right")],
        "specificity": [StrOptions({"means", "totals"})],
        "n_permutations": [Interval(Integral, 0, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_features: int | None = None,
        *,
        percentile: float = 50,
        specificity: str = "means",
        n_permutations: int = 20,
        target_bins: int = 4,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_features, task=task)
        self.percentile = percentile
        self.specificity = specificity
        self.n_permutations = n_permutations
        self.target_bins = target_bins
        self.random_state = random_state

    def _rank(self, training: Training) -> Ranking:
        X, labels = training.X, as_classes(training.y, training.task, self.target_bins)
        present = X.sign() if sparse.issparse(X) else np.sign(X)
        scores = self._indicator_values(X, present, labels)
        rng = check_random_state(self.random_state)
        as_high = np.ones(len(scores))
        for _ in range(self.n_permutations):
            shuffled = self._indicator_values(X, present, rng.permutation(labels))
            as_high += shuffled >= scores * (1 - 1e-12)
        self.p_values_ = training.for_all_columns(as_high / (1 + self.n_permutations), 1.0)
        return Ranking(scores, n_kept=ceil(len(scores) * self.percentile / 100))

    def _indicator_values(self, X: Matrix, present: Matrix, labels: np.ndarray) -> np.ndarray:
        sizes = np.bincount(labels)[:, None]
        abundance = class_sums(X, labels)
        if self.specificity == "means":
            abundance /= sizes
        fidelity = class_sums(present, labels) / sizes
        return np.sqrt((abundance * fidelity).max(axis=0) / abundance.sum(axis=0))
