"""Tables of workflows and controls."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxasift.answer.concluding import Answer
from taxasift.engine.fits import OK
from taxasift.grid.trials import Trials
from taxasift.plan.workflows import WORKFLOW
from taxasift.report.page.blocks import Cell, Table, span_cell
from taxasift.report.wording import METRIC_NAMES, capital, count, figures, interval, number
from taxasift.report.workflows import full_names

_MOST_WORKFLOWS, _MOST_REASONS, _MOST_NAMED = 300, 20, 4
_CONTROLS = {
    "baseline": "Nothing (the mean or majority)",
    "depth": "Sequencing depth alone",
    "covariates": "Covariates alone",
    "covariates_and_community": "Covariates and community",
    "added_by_community": "Added by the community",
}
_OTHER_METRICS = {"r2": {"mae": "MAE"}, "f1": {"accuracy": "Accuracy", "auroc": "AUROC"}}


def score_cells(score: float, low: float, high: float, chance: float, style: str) -> list[Cell]:
    """A score, its interval in words, and both on a bar."""
    bounds = Cell(interval(low, high), low, style="quiet")
    return [Cell(number(score), score), bounds, span_cell(score, low, high, chance, style)]


def controls_table(answer: Answer) -> Table:
    verdict = answer.verdict
    own = score_cells(verdict.estimate, verdict.low, verdict.high, verdict.chance, "")
    rows = [[Cell("The community", style="strong"), *own]]
    for row in answer.controls.itertuples():
        chance = 0 if row.control == "added_by_community" else verdict.chance
        cells = score_cells(row.score, row.low, row.high, chance, "control")
        rows.append([Cell(_CONTROLS[row.control]), *cells])
    headings = ["Predicted from", capital(METRIC_NAMES[verdict.metric]), "95% interval", "0 to 1"]
    return Table("", "", headings, rows)


def leaderboard_table(answer: Answer) -> Table:
    verdict, board = answer.verdict, answer.leaderboard
    others = _OTHER_METRICS[verdict.metric]
    rows = []
    for row in board.head(_MOST_WORKFLOWS).itertuples():
        style = "" if row.tied else "control"
        values = [getattr(row, metric) for metric in others]
        rows.append(
            [
                Cell(str(row.rank), row.rank),
                *(Cell(getattr(row, part)) for part in WORKFLOW),
                *score_cells(row.score, row.low, row.high, verdict.chance, style),
                *(Cell(figures(v) if verdict.metric == "r2" else number(v), v) for v in values),
                Cell(number(row.n_features, 0), row.n_features),
                Cell(number(row.seconds), row.seconds),
                _standing(row.rank, row.status, row.tied, row.fewest_taxa),
            ]
        )
    caption = (
        "Scores pool the held-out predictions of all folds, and are not corrected for picking the "
        "best. A tied workflow cannot be told apart from the first. Click a heading to sort."
    )
    if len(board) > len(rows):
        caption += f" These are the best {len(rows)} of {len(board):,}; leaderboard.csv has all."
    headings = ["#", *map(capital, WORKFLOW), capital(METRIC_NAMES[verdict.metric])]
    headings += ["95% interval", "0 to 1", *others.values(), "Taxa", "Seconds", "Standing"]
    return Table("Leaderboard", caption, headings, rows, sortable=True)


def _standing(rank: int, status: str, is_tied: bool, has_fewest_taxa: bool) -> Cell:
    if status != OK:
        return Cell("failed", hint=status, style="bad")
    if rank == 1:
        return Cell("best", style="strong")
    return Cell("tied, fewest taxa" if has_fewest_taxa else "tied" * is_tied)


def trouble_tables(trials: Trials) -> Iterator[Table]:
    """The cells that failed, and the combinations that were never tried."""
    failed = trials.scores[trials.scores["status"] != OK]
    if len(failed):
        failed = failed.assign(name=full_names(failed))
        by_reason = sorted(failed.groupby("status")["name"], key=lambda item: -len(item[1]))
        rows = [
            [Cell(reason, style="prose"), Cell(f"{len(names):,}", len(names)), _some(names)]
            for reason, names in by_reason[:_MOST_REASONS]
        ]
        caption = (
            f"{len(failed):,} of {count(len(trials.scores), 'fit')} gave no result. A workflow "
            "with such a fit ranks last. scores.csv lists every one."
        )
        yield Table("Failed fits", caption, ["Reason", "Fits", "Workflows"], rows)
    if len(trials.left_out):
        rows = [
            [*map(Cell, names), Cell(reason, style="prose")]
            for *names, reason in trials.left_out[[*WORKFLOW, "reason"]].to_numpy()
        ]
        headings = [*map(capital, WORKFLOW), "Reason"]
        caption = "These cannot run on this pair."
        yield Table("Combinations left out", caption, headings, rows, folded=True)


def _some(names: pd.Series) -> Cell:
    distinct = np.asarray(names.unique())
    more = f"and {len(distinct) - _MOST_NAMED:,} more" * (len(distinct) > _MOST_NAMED)
    return Cell("; ".join(distinct[:_MOST_NAMED]), note=more, style="prose")
