"""Fitting every workflow in every split, and tabulating its held-out predictions and scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxasift.data.pair import Pair
from taxasift.evaluation.held_out import HeldOut
from taxasift.evaluation.metrics import METRICS, score
from taxasift.evaluation.units import independent_units
from taxasift.grid.cells import FAILED, OK, Cell, Outcome
from taxasift.grid.choices import Choice, Names
from taxasift.grid.costs import cost_of
from taxasift.grid.engine import Engine
from taxasift.grid.fitted_model import predict_held_out
from taxasift.grid.splits import Part
from taxasift.grid.workflows import WORKFLOW, Workflow

TIMINGS = ["transform_seconds", "select_seconds", "fit_seconds"]


@dataclass(frozen=True)
class Trials:
    """A pair's grid, run.

    Attributes
    ----------
    scores : DataFrame
        One row per workflow and fold: names, `repeat, fold, status, n_features`, CPU seconds
        and metrics.
    predictions : DataFrame
        One row per successful cell and held-out sample: names, `repeat, fold, sample, observed,
        predicted`, and `p_<class>` for each class.
    left_out : DataFrame
        Combinations that cannot run on this pair, each with its `reason`.
    """

    scores: pd.DataFrame
    predictions: pd.DataFrame
    left_out: pd.DataFrame

    @property
    def is_provisional(self) -> bool:
        """Whether a cell failed, so that the next run should try it again."""
        return bool(self.scores["status"].str.startswith(FAILED).any())

    def held_out(self, pair: Pair) -> tuple[pd.DataFrame, HeldOut | None]:
        """The names and the predictions of the workflows whose every cell succeeded."""
        all_ok = (self.scores["status"] == OK).groupby(
            [self.scores[name] for name in WORKFLOW], sort=False
        )
        complete = all_ok.all().pipe(lambda is_ok: is_ok.index[is_ok])
        if complete.empty:
            return complete.to_frame(index=False), None
        rows = self.predictions[pd.MultiIndex.from_frame(self.predictions[WORKFLOW]).isin(complete)]
        first = rows.iloc[: len(rows) // len(complete)]
        row = pair.table.samples.get_indexer(first["sample"])
        predicted, probabilities = rows["predicted"], None
        if pair.classes:
            predicted = pd.Index(pair.classes).get_indexer(predicted)
            probabilities = rows[probability_columns(pair)].to_numpy()
            probabilities = probabilities.reshape(len(complete), len(row), -1)
        return complete.to_frame(index=False), HeldOut(
            pair.task,
            len(pair.classes),
            row,
            first["repeat"].to_numpy(),
            first["fold"].to_numpy(),
            independent_units(pair)[row],
            pair.y[row],
            np.asarray(predicted, dtype=float).reshape(len(complete), -1),
            probabilities,
        )


def probability_columns(pair: Pair) -> list[str]:
    return [f"p_{name}" for name in pair.classes]


def run_trials(
    pair: Pair,
    parts: list[Part],
    choices: list[dict[Names, Choice]],
    workflows: dict[tuple[str, str, str], Workflow],
    engine: Engine,
    label: str,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `scores` and `predictions` of `Trials`."""
    chosen = {(w, at): choices[at][w[:2]] for w in workflows for at in range(len(parts))}
    cells = {}
    for (names, at), choice in chosen.items():
        if choice.status == OK:
            features = choice.features and sorted(choice.features)
            cost = cost_of(workflows[names].model, features)
            arguments = (parts[at], workflows[names], features)
            cells[names, at] = Cell(predict_held_out, arguments, cost, (names[0], at))
    outcomes = engine.run(pair, cells, label)

    rows, succeeded = [], []
    for (names, at), choice in chosen.items():
        outcome = outcomes.get((names, at), {"status": choice.status, "n_features": 0})
        row = dict(zip(WORKFLOW, names, strict=True), repeat=parts[at].repeat, fold=parts[at].fold)
        row |= outcome | {"select_seconds": choice.seconds}
        if outcome["status"] == OK:
            row |= _metrics(pair, parts[at], outcome)
            succeeded.append((parts[at].test, outcome))
        rows.append(row)
    columns = [*WORKFLOW, "repeat", "fold", "status", "n_features", *TIMINGS, *METRICS[pair.task]]
    scores = pd.DataFrame(rows, columns=columns).astype({"n_features": "Int64"})
    cells_ok = scores.loc[scores["status"] == OK, [*WORKFLOW, "repeat", "fold"]]
    return scores, _predictions(pair, cells_ok, succeeded)


def _metrics(pair: Pair, part: Part, outcome: Outcome) -> dict[str, float]:
    probabilities = outcome["probabilities"] and np.array(outcome["probabilities"])
    predicted = np.array(outcome["predicted"])
    return score(pair.task, pair.y[part.test], predicted, probabilities, len(pair.classes))


def _predictions(
    pair: Pair, cells: pd.DataFrame, succeeded: list[tuple[np.ndarray, Outcome]]
) -> pd.DataFrame:
    rows = np.array([row for test, _ in succeeded for row in test.tolist()], dtype=int)
    predicted = np.array([value for _, outcome in succeeded for value in outcome["predicted"]])
    table = cells.loc[cells.index.repeat([len(test) for test, _ in succeeded])]
    table = table.reset_index(drop=True).assign(
        sample=pair.table.samples[rows],
        observed=pair.labels(pair.y[rows]),
        predicted=pair.labels(predicted),
    )
    if pair.classes:
        unknown = [np.nan] * len(pair.classes)
        values = [p for test, o in succeeded for p in o["probabilities"] or [unknown] * len(test)]
        table[probability_columns(pair)] = np.reshape(values, (len(rows), len(pair.classes)))
    return table
