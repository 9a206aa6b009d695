"""The taxa that an L1 penalty leaves in a linear model."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np

from taxasift.estimators.sklearn_private import Interval
from taxasift.models import LassoClassifier, LassoRegressor
from taxasift.selectors.base import Ranking, TaxonSelector, Training
from taxasift.selectors.importances import importances_of, order_by


class Lasso(TaxonSelector):
    """Keep the taxa with a non-zero coefficient in the lasso, or in L1 logistic regression.

    Scores are absolute coefficients of standardised taxa, summed over classes.

    Parameters
    ----------
    alpha, C : float, optional
        The penalty for regression, and its inverse for classes. By default tuned on inner folds.
    """

    valid_settings: ClassVar[dict[str, Any]] = {
        **TaxonSelector.valid_settings,
        "alpha": [Interval(Real, 0, None, closed="neither"), None],
        "C": [Interval(Real, 0, None, closed="neither"), None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_features: int | None = None,
        *,
        alpha: float | None = None,
        C: float | None = None,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_features, task=task)
        self.alpha = alpha
        self.C = C
        self.random_state = random_state

    def _rank(self, training: Training) -> Ranking:
        model = (
            LassoRegressor(self.alpha) if training.task == "regression" else LassoClassifier(self.C)
        )
        model.set_params(random_state=self.random_state)
        sizes = importances_of(model.fit(training.X, training.y, training.groups))
        return Ranking(sizes, order_by(sizes, training), int(np.count_nonzero(sizes)))
