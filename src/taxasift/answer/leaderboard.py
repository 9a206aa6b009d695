"""One row per workflow, best first."""

import pandas as pd

from taxasift.evaluation.held_out import HeldOut, pooled_scores
from taxasift.evaluation.metrics import METRICS
from taxasift.evaluation.recommendation import Recommendation, recommend
from taxasift.grid.cells import OK
from taxasift.grid.trials import TIMINGS
from taxasift.grid.workflows import WORKFLOW
from taxasift.tasks.names import TaskName

_FLAGS = ["tied", "fewest_taxa"]


def rank_workflows(
    task: TaskName,
    scores: pd.DataFrame,
    complete: pd.DataFrame,
    held_out: HeldOut | None,
    seed: int,
) -> tuple[pd.DataFrame, Recommendation | None]:
    """Rank the `complete` workflows by pooled score. Those with a failed cell come last."""
    per_fold = scores.assign(
        status=scores["status"].where(scores["status"] != OK),
        n_features=scores["n_features"].astype(float),
        seconds=scores[TIMINGS].sum(axis=1),
    )
    board = per_fold.groupby(WORKFLOW, sort=False).agg(
        {"status": "first", "n_features": "mean", "seconds": "mean"}
    )
    board["status"] = board["status"].fillna(OK)
    recommendation = None
    if held_out is not None:
        index = pd.MultiIndex.from_frame(complete)
        recommendation = recommend(held_out, board.loc[index, "n_features"].to_numpy(), seed)
        measured = recommendation.workflows.join(pooled_scores(held_out))
        measured["is_best"] = measured.index == recommendation.best
        board = board.join(measured.set_axis(index))
        board = board.sort_values(["is_best", "score"], ascending=False, kind="stable")

    estimates = ["score", "low", "high", "p_vs_best", *_FLAGS, *METRICS[task]]
    board = board.reindex(columns=["status", *estimates, "n_features", "seconds"]).reset_index()
    board[_FLAGS] = board[_FLAGS].eq(True)
    board.insert(0, "rank", board.index + 1)
    return board, recommendation
