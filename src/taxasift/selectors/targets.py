"""The target as selectors see it."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.utils import column_or_1d

from taxasift.errors import InputError
from taxasift.estimators.sklearn_private import Interval
from taxasift.tasks.names import TaskName, task_of_numbers

TARGET_BINS = {"target_bins": [Interval(Integral, 2, 100, closed="both")]}


def encode_target(
    y: Any, asked: str, supported: tuple[TaskName, ...], selector: str
) -> tuple[TaskName, np.ndarray]:
    """Settle the task, and turn `y` into floats or into class numbers from 0."""
    if y is None:
        raise InputError(f"{selector} requires y to be passed, but the target y is None.")
    values = y if isinstance(y, np.ndarray) and y.ndim == 1 else column_or_1d(y, warn=True)
    if values.dtype == object:
        values = pd.Series(values).infer_objects().to_numpy()
    numeric = values.dtype.kind in "fiu"
    if not np.isfinite(values).all() if numeric else pd.isna(values).any():
        raise InputError(f"{selector}: the target has NaN or infinite values. Drop those samples.")
    levels, codes = np.unique(values.astype(str) if values.dtype == object else values, False, True)
    if len(levels) < 2:
        raise InputError(
            f"{selector}: the target has only one class or value, so no taxon can help."
        )

    task = asked
    if asked == "auto":
        categorical = not numeric or isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        task = "classification" if categorical else _inferred_task(levels, len(codes), supported)
    if task not in supported:
        raise InputError(
            f"{selector} is for {supported[0]}, but the task is {task}. Use FTest, which does both."
        )
    if task == "classification":
        return "classification", codes
    if values.dtype.kind not in "fiub":
        raise InputError(f"{selector}: regression needs a numeric target, not {str(values[0])!r}.")
    return "regression", values.astype(np.float64)


def _inferred_task(levels: np.ndarray, n_samples: int, supported: tuple[TaskName, ...]) -> TaskName:
    task = task_of_numbers(levels.tolist(), n_samples)
    # A selector for one task takes the numbers its way, except that fractions are no class codes.
    return (
        task if task in supported or (task == "regression" and (levels % 1).any()) else supported[0]
    )


def as_classes(y: np.ndarray, task: TaskName, n_bins: int) -> np.ndarray:
    """Class numbers from 0: the classes themselves, or quantile bins of a numeric target."""
    if task == "classification":
        return y
    return np.unique(quantile_bins(rankdata(y), len(y), n_bins), return_inverse=True)[1]


def quantile_bins(ranks: np.ndarray, n_values: Any, n_bins: int) -> np.ndarray:
    """Bins from 0, of about equal size. Tied values have one mean rank, and so one bin."""
    return ((ranks - 0.5) * n_bins / n_values).astype(np.intp)
