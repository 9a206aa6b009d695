"""The taxa of more than average importance to a model."""

from typing import Any, ClassVar

import numpy as np

from taxasift.estimators.fitting import fit_estimator
from taxasift.estimators.sklearn_private import HasMethods
from taxasift.selectors.base import Ranking, TaxonSelector, Training
from taxasift.selectors.importances import forest_for, importances_of, order_by, seeded_copy


class FromModel(TaxonSelector):
    """Keep the taxa whose importance is above the mean of the varying taxa.

    Parameters
    ----------
    estimator : estimator, optional
        Any model with `feature_importances_` or `coef_`. By default a random forest.
    """

    valid_settings: ClassVar[dict[str, Any]] = {
        **TaxonSelector.valid_settings,
        "estimator": [HasMethods(["fit"]), None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_features: int | None = None,
        *,
        estimator: Any = None,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_features, task=task)
        self.estimator = estimator
        self.random_state = random_state

    def _rank(self, training: Training) -> Ranking:
        model = forest_for(training.task) if self.estimator is None else self.estimator
        model = seeded_copy(model, self.random_state)
        fit_estimator(model, training.X, training.y, groups=training.groups)
        importances = importances_of(model)
        # Taxa at the mean count too, so that a lone taxon is kept, unless the model used none.
        n_kept = np.count_nonzero((importances >= importances.mean()) & (importances > 0))
        return Ranking(importances, order_by(importances, training), int(n_kept))
