"""What each listed taxon is worth to the best workflow, on held-out samples."""

import numpy as np
import pandas as pd

from taxasift.answer.taxa import rank_of
from taxasift.data.pair import Pair
from taxasift.evaluation.importance import held_out_importance
from taxasift.grid.cells import OK, Cell, Outcome
from taxasift.grid.choices import Choice
from taxasift.grid.engine import Engine
from taxasift.grid.fitted_model import FittedModel
from taxasift.grid.folds import take_columns
from taxasift.grid.splits import Part
from taxasift.grid.workflows import Workflow
from taxasift.matrices.entries import Matrix

# Importance is measured for the leading taxa among those that the model uses.
_MEASURED = 50
# Shuffled values per taxon and fold. Each costs a prediction, which is dear on a whole table.
_DRAWS, _DRAWS_ON_MANY_COLUMNS, _MANY_COLUMNS = 100, 25, 1000


def importances(
    pair: Pair,
    parts: list[Part],
    workflow: Workflow,
    choices: list[Choice],
    taxa: pd.DataFrame,
    engine: Engine,
) -> tuple[np.ndarray, bool]:
    """The mean rise in loss when each of `taxa` is shuffled, and whether all folds gave one.

    It is 0 for a taxon that the workflow never selected, and missing where it was not measured,
    as for taxa of another rank than the workflow's.
    """
    is_offered = is_used = (taxa["rank"] == rank_of(workflow.transform)).to_numpy()
    if choices[0].features is not None:
        chosen = {name for choice in choices for name in choice.features or []}
        is_used = is_offered & ~taxa["identical"].map(chosen.isdisjoint).to_numpy(dtype=bool)
    importance = np.where(is_offered & ~is_used, 0.0, np.nan)
    measured = np.flatnonzero(is_used)[:_MEASURED]
    if not len(measured):
        return importance, True
    names = taxa["identical"].iloc[measured].tolist()
    cells = {
        at: Cell(shuffle_taxa, (part, workflow, choice.features and sorted(choice.features), names))
        for at, (part, choice) in enumerate(zip(parts, choices, strict=True))
    }
    outcomes = engine.run(pair, cells, "weighing taxa").values()
    rises = [outcome["rises"] for outcome in outcomes if outcome["status"] == OK]
    importance[measured] = pd.DataFrame(rises, columns=measured, dtype=float).mean()
    return importance, len(rises) == len(cells)


def shuffle_taxa(
    pair: Pair, part: Part, workflow: Workflow, features: list[str] | None, taxa: list[list[str]]
) -> Outcome:
    """The cell that refits a fold's model and shuffles taxa among the test samples.

    Of each list of identical taxa, it shuffles one that the model has.
    """
    model = FittedModel.fit(pair, part, workflow, features)
    in_model = model.fold.features[model.columns]
    columns = np.array([in_model.get_indexer(identical).max() for identical in taxa])
    n_draws = _DRAWS_ON_MANY_COLUMNS if len(model.columns) > _MANY_COLUMNS else _DRAWS
    drawn = np.random.default_rng(part.seed).permutation(len(part.test))[:n_draws]
    observed, totals = pair.y[part.test[drawn]], pair.totals[part.test[drawn]]

    def predict(X: Matrix, rows: np.ndarray) -> np.ndarray:
        probabilities = model.probabilities(X, totals[rows])
        if probabilities is not None:
            return probabilities
        predicted = model.predict(X, totals[rows])
        return np.eye(len(pair.classes))[predicted] if pair.classes else predicted

    X, rises = take_columns(model.fold.test[drawn], model.columns), np.zeros(len(taxa))
    rises[columns >= 0] = held_out_importance(
        predict, X, observed, pair.task, columns[columns >= 0], part.seed, n_draws
    )
    return {"rises": rises.tolist()}
