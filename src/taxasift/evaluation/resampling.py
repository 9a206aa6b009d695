"""The lead score of held-out predictions with their units reweighted, and its interval."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from taxasift.evaluation.held_out import HeldOut
from taxasift.evaluation.metrics import from_tallies, tally
from taxasift.tasks.names import TaskName

# Bundles of independent units are independent too, and more than this many add no precision.
_MOST_BUNDLES = 200

# Each unit also trains the models that predict the others, which resampling stored predictions
# cannot see. With a weak signal that doubles the variance of a cross-validated score.
_SHARED_TRAINING = 2.0


def bundle(units: np.ndarray, seed: int) -> np.ndarray:
    """Number the units from 0, merging them at random where there are very many."""
    unit_of = np.unique(units, return_inverse=True)[1]
    return np.random.default_rng(seed).permutation(unit_of.max() + 1)[unit_of] % _MOST_BUNDLES


def reweighted_scores(
    held_out: HeldOut, part: np.ndarray, weights: np.ndarray, metric: str
) -> np.ndarray:
    """Pooled scores, averaged over the repeats in which they are defined.

    Parameters
    ----------
    part : ndarray of shape (n_records,)
        The column of `weights` that applies to each record.
    weights : ndarray of shape (n_weightings, n_parts)
        Whole numbers.

    Returns
    -------
    ndarray of shape (n_workflows, n_weightings)
    """
    task, n_parts = held_out.task, weights.shape[1]
    weights = weights.astype(float)
    total, n_defined = np.zeros((2, len(held_out.predicted), len(weights)))
    for records in held_out.records_by_repeat():
        observed, parts = held_out.observed[records], part[records]
        for workflow, predicted in enumerate(held_out.predicted[:, records]):
            tallies = tally(task, observed, predicted, held_out.n_classes, parts, n_parts)
            scores = from_tallies(task, weights @ tallies)[metric]
            defined = ~np.isnan(scores)
            total[workflow] += np.where(defined, scores, 0)
            n_defined[workflow] += defined
    return total / np.where(n_defined > 0, n_defined, np.nan)


def reweighted_gains(held_out: HeldOut, part: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The lead score, but with R2 measured against the variance of all the records.

    Workflows keep their order, and a few parts of nearly equal values give no wild score.
    """
    if held_out.task == "classification":
        return reweighted_scores(held_out, part, weights, held_out.metric)
    errors = reweighted_scores(held_out, part, weights, "mse")
    return 1 - errors / (held_out.observed.var() or 1.0)


@dataclass(frozen=True)
class Jackknife:
    """Lead scores on all records (n_workflows,) and without each part (n_workflows, n_parts)."""

    scores: np.ndarray
    without: np.ndarray

    @classmethod
    def of(cls, held_out: HeldOut, part: np.ndarray) -> "Jackknife":
        n_parts = part.max() + 1
        weights = np.vstack([np.ones(n_parts), 1 - np.eye(n_parts)])
        scores = reweighted_scores(held_out, part, weights, held_out.metric)
        return cls(scores[:, 0], scores[:, 1:])

    @property
    def n_parts(self) -> int:
        return self.without.shape[1]

    def minus(self, workflow: int) -> "Jackknife":
        """The paired differences from one workflow."""
        return Jackknife(self.scores - self.scores[workflow], self.without - self.without[workflow])

    def standard_errors(self) -> np.ndarray:
        return _standard_errors(self.without)

    def t_quantile(self) -> float:
        """Standard errors to either side of a 95% interval; NaN for a single part."""
        return float(stdtrit(self.n_parts - 1, 0.975))

    def intervals(self, task: TaskName, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """95% intervals about each workflow's centre, which respect the score's bounds."""
        errors, t = self.standard_errors(), self.t_quantile()
        if task == "regression":
            # 1 - R2 is a ratio of sums of squares, so it is nearer to normal on the log scale.
            logs = np.log(np.maximum(1 - self.without, 1e-12))
            factor = np.exp(np.minimum(t * _standard_errors(logs), 50))
            return 1 - (1 - centres) * factor, 1 - (1 - centres) / factor
        # Wilson's interval, for as many trials as the standard error implies. A flawless score
        # has no spread, yet rests on only as many trials as there are parts.
        spread = self.scores * (1 - self.scores)
        per_trial = np.full(len(errors), 1 / self.n_parts)
        np.divide(errors**2, spread, out=per_trial, where=spread > 0)
        pull = t**2 * per_trial
        middle = centres + pull / 2
        half = np.sqrt(pull * centres * (1 - centres) + pull**2 / 4)
        return (middle - half) / (1 + pull), (middle + half) / (1 + pull)


def _standard_errors(without: np.ndarray) -> np.ndarray:
    return np.sqrt(_SHARED_TRAINING * (without.shape[1] - 1) * without.var(axis=1))
