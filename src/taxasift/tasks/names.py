"""The two tasks by name, and which one a column of numbers asks for."""

from collections.abc import Collection
from typing import Literal, TypeAlias, get_args

TaskName: TypeAlias = Literal["regression", "classification"]
TASK_NAMES: tuple[TaskName, ...] = get_args(TaskName)

_CODES, _MOST_CODES = frozenset(range(-1, 10)), 5


def task_of_numbers(levels: Collection[float], n_samples: int) -> TaskName:
    """Regression, unless the distinct values are two, or a few one-digit codes that repeat."""
    are_codes = len(levels) <= min(_MOST_CODES, n_samples / 2) and _CODES.issuperset(levels)
    return "classification" if len(levels) <= 2 or are_codes else "regression"


# What `validation.metric` can be, and the lead score that it stands for. An error leads as its
# skill, so that higher is better and 0 is guessing.
LEAD_SCORES: dict[TaskName, dict[str, str]] = {
    "regression": {"r2": "r2", "mse": "r2", "mae": "mae_skill"},
    "classification": {
        **{name: name for name in ("auroc", "average_precision", "f1", "accuracy")},
        **{"precision": "precision", "recall": "recall", "brier": "brier_skill"},
    },
}
