"""The best workflow, and an estimate of its score that allows for its having been picked."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxasift.inference.resampling import Jackknife, bundle, reweighted_scores
from taxasift.inference.ties import p_versus_best
from taxasift.validation.held_out import HeldOut

_N_BOOTSTRAPS = 400
_TIE_LEVEL = 0.05


@dataclass(frozen=True)
class Recommendation:
    """The outcome of comparing a pair's workflows.

    Attributes
    ----------
    best : int
        The position of the workflow with the highest pooled score.
    naive, estimate : float
        That score, and what remains of it after the correction.
    low, high : float
        A 95% interval about `estimate`; NaN where a single unit was held out.
    workflows : DataFrame
        Per workflow: uncorrected `score`, `low` and `high`; `p_vs_best`; whether it is `tied`
        with the best; and whether, of the tied ones, it needs the `fewest_taxa`.
    """

    best: int
    metric: str
    naive: float
    estimate: float
    low: float
    high: float
    workflows: pd.DataFrame


def recommend(held_out: HeldOut, n_features: np.ndarray, seed: int) -> Recommendation:
    """Pick a workflow. Of those with equal scores, the one with the fewest features wins."""
    task = held_out.task
    part = bundle(held_out.unit, seed)
    by_unit = Jackknife.of(held_out, seed)
    scores = by_unit.scores
    preference = np.lexsort((n_features, -scores))
    best = int(preference[0])

    estimate = scores[best] - _luck_of_pick(held_out, part, scores, preference, seed)
    estimate = max(estimate, task.lowest_score)
    lows, highs = by_unit.intervals(task, scores)
    # The correction is itself uncertain, and errs on the large side, so only the low end moves.
    low = by_unit.intervals(task, np.full(len(scores), estimate))[0][best]
    high = highs[best]

    workflows = pd.DataFrame({"score": scores, "low": lows, "high": highs})
    workflows["p_vs_best"] = p_values = p_versus_best(held_out, by_unit, best)
    # On a few folds the test cannot reject an erratic workflow, however poor it is.
    workflows["tied"] = tied = ~((p_values < _TIE_LEVEL) | (scores < low - 1e-9))
    workflows["fewest_taxa"] = workflows.index == np.lexsort((-scores, n_features, ~tied))[0]
    naive, estimate, low, high = map(float, (scores[best], estimate, low, high))
    return Recommendation(best, task.metric, naive, estimate, low, high, workflows)


def _luck_of_pick(
    held_out: HeldOut, part: np.ndarray, scores: np.ndarray, preference: np.ndarray, seed: int
) -> float:
    """Bootstrap bias correction: pick on the units drawn, and score on those left out."""
    if not part.any():
        part = bundle(held_out.row, seed)
    n_parts = part.max() + 1
    if n_parts < 2:
        return 0.0
    rng = np.random.default_rng(seed)
    drawn = rng.multinomial(n_parts, np.full(n_parts, 1 / n_parts), _N_BOOTSTRAPS)
    drawn = drawn[(drawn == 0).any(axis=1)]
    weights = np.vstack([drawn, drawn == 0])
    inside, outside = np.hsplit(reweighted_scores(held_out, part, weights, as_gains=True), 2)
    picked = preference[inside[preference].argmax(axis=0)]
    # Scores on a third of the units are biased even with no pick, so take that part out.
    outside += (scores - outside.mean(axis=1))[:, None]
    return max(float(scores.max() - outside[picked, np.arange(len(picked))].mean()), 0.0)
