"""The taxa that a random forest relies on most."""

from typing import Any, ClassVar

from taxasift.estimators.constraints import COUNT
from taxasift.selectors.base import Ranking, TaxonSelector, Training
from taxasift.selectors.importances import forest_for, order_by


class ForestImportance(TaxonSelector):
    """Rank taxa by their share of the fall in impurity in a forest of `n_estimators` trees."""

    valid_settings: ClassVar[dict[str, Any]] = {
        **TaxonSelector.valid_settings,
        "n_estimators": [COUNT],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_features: int | None = 100,
        *,
        n_estimators: int = 100,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_features, task=task)
        self.n_estimators = n_estimators
        self.random_state = random_state

    def _rank(self, training: Training) -> Ranking:
        forest = forest_for(
            training.task, n_estimators=self.n_estimators, random_state=self.random_state
        )
        importances = forest.fit(training.X, training.y).feature_importances_
        return Ranking(importances, order_by(importances, training))
