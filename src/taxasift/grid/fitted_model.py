"""A model fitted to a fold, predicting on the target's own scale and over all its classes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from taxasift.data.pair import Pair
from taxasift.estimators.fitting import apply_estimator, fit_estimator
from taxasift.grid.cells import Outcome
from taxasift.grid.clock import cpu_seconds
from taxasift.grid.folds import Fold, prepare_fold, take_columns
from taxasift.grid.recipes import build
from taxasift.grid.splits import Part
from taxasift.grid.workflows import Workflow
from taxasift.matrices.entries import Matrix
from taxasift.storage.digests import seed_from


@dataclass(frozen=True)
class FittedModel:
    """`estimator` takes the `columns` of the fold. `classes` are those it met in training."""

    pair: Pair
    fold: Fold
    columns: np.ndarray
    estimator: Any
    classes: np.ndarray

    @classmethod
    def fit(cls, pair: Pair, part: Part, workflow: Workflow, features: list[str] | None) -> Self:
        fold, train = prepare_fold(pair, part, workflow.transform), part.train
        columns = fold.columns_of(features)
        if not len(columns):
            raise ValueError("no taxon is left to fit on")
        y, classes = pair.learned_y()[train], np.arange(0)
        if pair.classes:
            # Some libraries insist on classes numbered from 0 without gaps.
            classes, y = np.unique(y, return_inverse=True)
        seed = seed_from(part.seed, workflow.model.identity())
        estimator = build(workflow.model, seed, classes=pair.classes_among(train))
        X = take_columns(fold.train, columns)
        fit_estimator(estimator, X, y, groups=pair.groups_of(train), totals=pair.totals[train])
        return cls(pair, fold, columns, estimator, classes)

    def predict(self, X: Matrix, totals: np.ndarray) -> np.ndarray:
        """Values or class numbers, from a matrix of `columns`."""
        predicted = np.ravel(self._call("predict", X, totals))
        if self.pair.classes:
            return self.classes[predicted.astype(int)]
        with np.errstate(over="ignore"):
            predicted = np.exp(predicted) if self.pair.log_target else predicted
        if not np.isfinite(predicted).all():
            raise ValueError("the model predicted values that are not finite")
        return predicted

    def probabilities(self, X: Matrix, totals: np.ndarray) -> np.ndarray | None:
        if not (self.pair.classes and hasattr(self.estimator, "predict_proba")):
            return None
        probabilities = np.zeros((X.shape[0], len(self.pair.classes)))
        probabilities[:, self.classes] = self._call("predict_proba", X, totals)
        return probabilities

    def _call(self, method: str, X: Matrix, totals: np.ndarray) -> np.ndarray:
        return apply_estimator(self.estimator, method, X, totals=totals)


def predict_held_out(
    pair: Pair, part: Part, workflow: Workflow, features: list[str] | None
) -> Outcome:
    """The cell that fits one model and predicts the test samples."""
    transform_seconds = prepare_fold(pair, part, workflow.transform).seconds
    started = cpu_seconds()
    model = FittedModel.fit(pair, part, workflow, features)
    X, totals = take_columns(model.fold.test, model.columns), pair.totals[part.test]
    predicted, probabilities = model.predict(X, totals), model.probabilities(X, totals)
    return {
        "predicted": predicted.tolist(),
        "probabilities": None if probabilities is None else probabilities.tolist(),
        "n_features": len(model.columns),
        "transform_seconds": transform_seconds,
        "fit_seconds": cpu_seconds() - started,
    }
