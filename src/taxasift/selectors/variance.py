"""Taxa that vary most."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from taxasift.errors import InputError, suggest
from taxasift.estimators.sklearn_private import Interval
from taxasift.matrices.entries import Matrix, stored_values, whole_numbers
from taxasift.selectors.base import Ranking, TaxonSelector, Training, best_first

SCALES = ("counts", "proportions", "other")
THRESHOLD = Interval(Real, 0, None, closed="left")


class Variance(TaxonSelector):
    """Keep the taxa of highest variance, or those above a threshold. The target is not used.

    Parameters
    ----------
    n_features : int, optional
        By default every taxon above `threshold`, or 100 where no threshold applies.
    threshold : float or mapping, optional
        A variance, or one for each scale of input: "counts" (whole numbers), "proportions"
        (samples sum to at most 1; percentages count as hundredths) and "other".
    """

    _needs_target = False
    valid_settings: ClassVar[dict[str, Any]] = {
        **TaxonSelector.valid_settings,
        "threshold": [THRESHOLD, Mapping, None],
    }

    def __init__(
        self,
        n_features: int | None = None,
        *,
        threshold: float | Mapping[str, float] | None = None,
        task: str = "auto",
    ) -> None:
        super().__init__(n_features, task=task)
        self.threshold = threshold

    def check_parts(self) -> None:
        for scale, value in self.threshold.items() if isinstance(self.threshold, Mapping) else ():
            if scale not in SCALES:
                raise InputError(f"'threshold' has no scale {scale!r}. {suggest(scale, SCALES)}")
            if not THRESHOLD.is_satisfied_by(value):
                raise InputError(f"'threshold' for {scale} must be {THRESHOLD}, not {value!r}.")

    def _rank(self, training: Training) -> Ranking:
        variances = training.squares / training.X.shape[0]
        threshold = self.threshold
        if isinstance(threshold, Mapping):
            threshold = _threshold_for(training.X, threshold)
        if threshold is None:
            return Ranking(variances, n_kept=100)
        # Counts often have a variance of exactly the threshold, which rounding must not lift.
        above = np.flatnonzero(variances > threshold * (1 + 1e-12))
        return Ranking(variances, above[best_first(variances[above])])


def _threshold_for(X: Matrix, by_scale: Mapping[str, float]) -> float | None:
    if stored_values(X).min() < 0:
        return by_scale.get("other")
    if whole_numbers(X):
        return by_scale.get("counts")
    # Published proportions are rounded, so their sums stray a little.
    largest_total = X.sum(axis=1).max()
    if largest_total <= 1.01:
        return by_scale.get("proportions")
    if 99 <= largest_total <= 101:
        return by_scale["proportions"] * 100**2 if "proportions" in by_scale else None
    return by_scale.get("other")
