"""Selectors applied one after another, such as a quick filter before a slow wrapper."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import get_tags

from taxasift.errors import InputError
from taxasift.estimators.fitting import check_settings, fit_estimator
from taxasift.selectors.base import Ranking, TaxonSelector, Training, best_first, chosen_first
from taxasift.selectors.importances import seeded_copy
from taxasift.tasks.names import TaskName


class Chain(TaxonSelector):
    """Fit each step to the taxa that the one before it kept. The last step ranks them.

    Parameters
    ----------
    steps : list of selectors
        Ours, or any with `fit` and `get_support`.
    n_features : int, optional
        Replaces the size of the last step.
    random_state : int, RandomState or None
        If given, replaces the seeds of our selectors, and seeds others that have none.
    """

    valid_settings: ClassVar[dict[str, Any]] = {
        **TaxonSelector.valid_settings,
        "steps": [list, tuple],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        steps: Sequence[Any] = (),
        *,
        n_features: int | None = None,
        task: str = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(n_features, task=task)
        self.steps = steps
        self.random_state = random_state

    @property
    def tasks(self) -> tuple[TaskName, ...]:  # type: ignore[override]
        """The tasks that every step can do."""
        ours = [step for step in self.steps if isinstance(step, TaxonSelector)]
        return tuple(task for task in TaxonSelector.tasks if all(task in s.tasks for s in ours))

    @property
    def _positive_only(self) -> bool:  # type: ignore[override]
        tagged = [step for step in self.steps if hasattr(step, "__sklearn_tags__")]
        return any(get_tags(step).input_tags.positive_only for step in tagged)

    def check_parts(self) -> None:
        if not self.steps:
            raise InputError("'steps' of a chain is empty. List at least one selector.")
        for step in self.steps:
            if not hasattr(step, "get_support"):
                raise InputError(f"'steps' of a chain must be selectors, but {step!r} is not one.")
            check_settings(step)
        if not self.tasks:
            raise InputError("'steps' mixes a selector for regression with one for classification.")

    def _rank(self, training: Training) -> Ranking:
        steps = [self._prepared(step, training.task) for step in self.steps]
        if self.n_features and isinstance(steps[-1], TaxonSelector):
            steps[-1].set_params(n_features=self.n_features)
        scores = np.zeros(training.X.shape[1])
        X, y, groups, columns = training.X, training.y, training.groups, np.arange(len(scores))
        for step in steps[:-1]:
            kept = np.flatnonzero(fit_estimator(step, X, y, groups=groups).get_support())
            if not len(kept):
                return Ranking(scores, kept)
            X, columns = X[:, kept], columns[kept]
        last = _ranking_of(fit_estimator(steps[-1], X, y, groups=groups))
        scores[columns] = last.scores
        return Ranking(scores, columns[last.order], last.n_kept)

    def _prepared(self, step: Any, task: TaskName) -> Any:
        step = seeded_copy(step, self.random_state)
        if isinstance(step, TaxonSelector):
            step.set_params(task=task)
            if self.random_state is not None and hasattr(step, "random_state"):
                step.set_params(random_state=self.random_state)
        return step


def _ranking_of(selector: Any) -> Ranking:
    if isinstance(selector, TaxonSelector):
        return Ranking(selector.scores_, selector.order_, selector.n_selected_)
    support = selector.get_support()
    scores = getattr(selector, "scores_", ())
    if np.shape(scores) != support.shape:
        scores = 1 / selector.ranking_ if hasattr(selector, "ranking_") else support
    scores = np.nan_to_num(np.asarray(scores, dtype=np.float64), posinf=1e38)
    return chosen_first(scores, best_first(scores), support)
