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
