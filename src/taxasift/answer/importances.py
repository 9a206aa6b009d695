"""What each listed taxon is worth to the best workflow, on held-out samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxasift.answer.leaderboard import Leaderboard
from taxasift.answer.taxa import rank_of
from taxasift.data.pair import Pair
from taxasift.engine.engine import Engine
from taxasift.engine.fits import Fit
from taxasift.grid.selections import Selections
from taxasift.inference.importance import Rises, shuffle_taxa
from taxasift.plan.grid import ModelPlan, SelectionPlan
from taxasift.plan.workflows import find_workflow
from taxasift.validation.schemes import Splits

# Importance is measured for the leading taxa among those that the model uses.
_MOST_TAXA, _MOST_SPLITS = 50, 10


@dataclass(frozen=True)
class Importances:
    """The mean rise in loss when each listed taxon is shuffled.

    It is 0 for a taxon that the workflow never selected, and missing where it was not measured,
    as for taxa of another rank than the workflow's.
    """

    values: np.ndarray
    is_provisional: bool = False


def weigh_taxa(
    pair: Pair,
    splits: Splits,
    selections: Selections,
    leaderboard: Leaderboard,
    taxa: pd.DataFrame,
    selection: SelectionPlan,
    modelling: ModelPlan,
    engine: Engine,
) -> Importances:
    """Shuffle the leading taxa among the test samples, and see what the best workflow loses."""
    if not leaderboard.best:
        return Importances(np.full(len(taxa), np.nan))
    workflow, recipes = find_workflow(leaderboard.best, pair, selection, modelling)
    used = splits.first_repeat[:_MOST_SPLITS]
    kept = [selections.of(workflow, split).features for split in used]
    is_offered = is_used = (taxa["rank"] == rank_of(recipes.transform)).to_numpy()
    if kept[0] is not None:
        chosen = {name for features in kept for name in features or []}
        is_used = is_offered & ~taxa["identical"].map(chosen.isdisjoint).to_numpy(dtype=bool)
    values = np.where(is_offered & ~is_used, 0.0, np.nan)
    measured = np.flatnonzero(is_used)[:_MOST_TAXA]
    names = list(map(list, taxa["identical"].iloc[measured]))
    fits = {
        at: Fit(shuffle_taxa, (split, *recipes.for_model(kept[at]), names))
        for at, split in enumerate(used if names else [])
    }
    results = engine.run(pair, fits, "weighing taxa").values()
    rises = [result.values for result in results if isinstance(result, Rises)]
    values[measured] = pd.DataFrame(rises, columns=measured, dtype=float).mean()
    return Importances(values, len(rises) < len(fits))
