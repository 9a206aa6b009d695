"""One row per workflow, best first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxasift.engine.fits import OK
from taxasift.grid.trials import TIMINGS, Trials
from taxasift.inference.conformal import conformal_margin
from taxasift.inference.recommendation import Recommendation, recommend
from taxasift.plan.workflows import WORKFLOW
from taxasift.validation.schemes import Splits

_FLAGS = ["tied", "fewest_taxa"]


@dataclass(frozen=True)
class Leaderboard:
    """The workflows compared. There is no `recommendation` if none ran in every split.

    Attributes
    ----------
    table : DataFrame
        Per workflow, best first: `rank`, names, `status`, pooled `score` with `low` and `high`,
        `p_vs_best`, `tied`, `fewest_taxa`, every metric, and mean `n_features` and `seconds`.
    margin : float
        Half the width of the best workflow's prediction interval, on the scale that it learned.
    """

    table: pd.DataFrame
    recommendation: Recommendation | None
    margin: float

    @property
    def best(self) -> list[str]:
        return list(self.table.loc[0, WORKFLOW]) if self.recommendation else []


def rank_workflows(trials: Trials, splits: Splits) -> Leaderboard:
    """Rank workflows by pooled score, and correct the best for having been picked."""
    scores, held_out = trials.scores, trials.held_out.take(trials.complete)
    task = held_out.task
    per_fold = scores.assign(
        status=scores["status"].where(scores["status"] != OK),
        n_features=scores["n_features"].astype(float),
        seconds=scores[TIMINGS].sum(axis=1),
    )
    board = per_fold.groupby(WORKFLOW, sort=False).agg(
        {"status": "first", "n_features": "mean", "seconds": "mean"}
    )
    board["status"] = board["status"].fillna(OK)
    recommendation, margin = None, np.nan
    if len(index := board.index[trials.complete]):
        recommendation = recommend(held_out, board.loc[index, "n_features"].to_numpy(), splits.seed)
        measured = recommendation.workflows.join(held_out.pooled_scores())
        measured["is_best"] = measured.index == recommendation.best
        board = board.join(measured.set_axis(index))
        board = board.sort_values(["is_best", "score"], ascending=False, kind="stable")
        residuals = task.residuals(held_out.observed, held_out.predicted[recommendation.best])
        if residuals is not None:
            margin = conformal_margin(residuals, held_out.unit)

    estimates = ["score", "low", "high", "p_vs_best", *_FLAGS, *task.metrics]
    board = board.reindex(columns=["status", *estimates, "n_features", "seconds"]).reset_index()
    board[_FLAGS] = board[_FLAGS].eq(True)
    board.insert(0, "rank", board.index + 1)
    return Leaderboard(board, recommendation, margin)
