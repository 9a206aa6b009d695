"""Fitting a model in order to rank taxa by their importance to it."""

from typing import Any

import numpy as np
from sklearn.base import clone

from taxasift.errors import InputError
from taxasift.matrices.entries import dense
from taxasift.models import MODELS
from taxasift.selectors.base import Training, best_first
from taxasift.selectors.f_test import f_statistics
from taxasift.tasks.names import TaskName


def forest_for(task: TaskName, **settings: Any) -> Any:
    return MODELS["random_forest"][task](**settings)


def seeded_copy(estimator: Any, random_state: Any) -> Any:
    """An unfitted copy that takes `random_state` wherever it has no seed of its own."""
    copy = clone(estimator)
    settings = copy.get_params()
    unseeded = [key for key in settings if key.endswith("random_state") and settings[key] is None]
    return copy.set_params(**dict.fromkeys(unseeded, random_state))


def importances_of(model: Any, power: int = 1) -> np.ndarray:
    """A fitted model's importances, or else its absolute coefficients, summed over classes.

    Each is raised to `power` first.
    """
    if hasattr(model, "feature_importances_"):
        return model.feature_importances_**power
    if hasattr(model, "coef_"):
        return (abs(np.atleast_2d(dense(model.coef_))) ** power).sum(axis=0)
    raise InputError(
        f"'estimator' must have feature_importances_ or coef_ once fitted, but "
        f"{type(model).__name__} has neither. Use a forest or a linear model."
    )


def order_by(importances: np.ndarray, training: Training) -> np.ndarray:
    """Best first. Ties, above all among the many taxa that a model never used, fall to F."""
    by_f = best_first(f_statistics(training))
    return by_f[best_first(importances[by_f])]
