"""A model fitted in one split, predicting on the target's own scale and over all its classes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from taxasift.data.pair import Pair
from taxasift.engine.clock import cpu_seconds
from taxasift.estimators.fitting import apply_estimator, fit_estimator
from taxasift.grid.boundary import Matrices, prepare, take_columns
from taxasift.matrices.entries import Matrix
from taxasift.plan.recipes import Recipe, build
from taxasift.storage.digests import seed_from
from taxasift.tasks.task import Task
from taxasift.validation.split import Split


@dataclass(frozen=True)
class FittedModel:
    """`estimator` learned `y` from the `columns` of `matrices`."""

    task: Task
    y: np.ndarray
    matrices: Matrices
    columns: np.ndarray
    estimator: Any

    @classmethod
    def fit(
        cls, pair: Pair, split: Split, transform: Recipe, model: Recipe, features: list[str] | None
    ) -> Self:
        matrices, y = prepare(pair, split, transform), pair.y[split.train]
        columns = matrices.columns_of(features)
        if not len(columns):
            raise ValueError("no taxon is left to fit on")
        seed = seed_from(split.seed, model.identity())
        relations = {}
        if model.takes_counts:
            taxonomy = matrices.preparation.taxonomy_of(pair.table).iloc[columns]
            relations = {"taxonomy": taxonomy, "tree": pair.table.tree}
        estimator = fit_estimator(
            build(model, seed, pair.task.classes_among(y), **relations),
            take_columns(matrices.train, columns),
            pair.task.encode(y),
            groups=pair.design.groups_of(split.train),
            totals=matrices.train_totals,
        )
        return cls(pair.task, y, matrices, columns, estimator)

    def predict(self, X: Matrix, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Values, and probabilities where there are any, from a matrix of `columns`."""
        predicted = np.ravel(apply_estimator(self.estimator, "predict", X, totals=totals))
        return self.task.decode(predicted, self.y), self.probabilities(X, totals)

    def probabilities(self, X: Matrix, totals: np.ndarray) -> np.ndarray | None:
        if not (self.task.classes and hasattr(self.estimator, "predict_proba")):
            return None
        stated = apply_estimator(self.estimator, "predict_proba", X, totals=totals)
        probabilities = np.zeros((X.shape[0], len(self.task.classes)))
        probabilities[:, np.unique(self.y)] = stated
        return probabilities


@dataclass(frozen=True)
class Predictions:
    """One model's predictions for the test samples of one split."""

    predicted: np.ndarray
    probabilities: np.ndarray | None
    n_features: int
    transform_seconds: float
    fit_seconds: float


def predict_held_out(
    pair: Pair, split: Split, transform: Recipe, model: Recipe, features: list[str] | None
) -> Predictions:
    matrices = prepare(pair, split, transform)
    started = cpu_seconds()
    fitted = FittedModel.fit(pair, split, transform, model, features)
    outputs = fitted.predict(take_columns(matrices.test, fitted.columns), matrices.test_totals)
    return Predictions(*outputs, len(fitted.columns), matrices.seconds, cpu_seconds() - started)
