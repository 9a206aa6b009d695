"""The held-out predictions of a pair's workflows, and their pooled scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxasift.evaluation.metrics import METRICS, score
from taxasift.tasks.names import TaskName


@dataclass(frozen=True)
class HeldOut:
    """Predictions of several workflows for the same records. A record is a sample in one repeat.

    Attributes
    ----------
    n_classes : int
        0 for regression.
    row, repeat, fold, unit, observed : ndarray of shape (n_records,)
        The sample's position in the table, where it was held out, its independent unit, and
        its value or class code.
    predicted : ndarray of shape (n_workflows, n_records)
    probabilities : ndarray of shape (n_workflows, n_records, n_classes), optional
        NaN for a model that gives none.
    """

    task: TaskName
    n_classes: int
    row: np.ndarray
    repeat: np.ndarray
    fold: np.ndarray
    unit: np.ndarray
    observed: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray | None = None

    @property
    def metric(self) -> str:
        """The metric by which workflows are compared."""
        return METRICS[self.task][0]

    def records_by_repeat(self) -> list[np.ndarray]:
        return [np.flatnonzero(self.repeat == repeat) for repeat in np.unique(self.repeat)]


def pooled_scores(held_out: HeldOut) -> pd.DataFrame:
    """Each workflow's metrics over all the folds of a repeat, averaged over repeats."""
    task, probabilities = held_out.task, held_out.probabilities
    by_repeat = held_out.records_by_repeat()
    scores = {
        (workflow, repeat): score(
            task,
            held_out.observed[records],
            predicted[records],
            None if probabilities is None else probabilities[workflow, records],
            held_out.n_classes,
        )
        for workflow, predicted in enumerate(held_out.predicted)
        for repeat, records in enumerate(by_repeat)
    }
    workflows = [workflow for workflow, _ in scores]
    frame = pd.DataFrame(list(scores.values()), workflows, list(METRICS[task]), dtype=float)
    return frame.groupby(level=0).mean()
