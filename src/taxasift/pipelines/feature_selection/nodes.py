from taxasift.data.pair import Pair
from taxasift.grid.cells import CellCache
from taxasift.grid.choices import choose_taxa
from taxasift.grid.engine import Engine
from taxasift.grid.plans import SelectionPlan
from taxasift.grid.selections import Selections
from taxasift.grid.splits import Splits
from taxasift.grid.workflows import runnable_selections
from taxasift.spec.study import Compute


def select_taxa(
    pair: Pair, splits: Splits, plan: SelectionPlan, cache: CellCache, compute: Compute
) -> Selections:
    """Fit each selector once per fold and transform, on the training samples alone."""
    selections, _ = runnable_selections(pair, plan)
    parts, engine = splits.outer(), Engine(cache, compute)
    return Selections.of(parts, choose_taxa(pair, parts, selections, engine, "selecting taxa"))
