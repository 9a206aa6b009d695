"""Running a grid on a pair without Kedro, through the same nodes."""

from dataclasses import dataclass, replace

from taxasift.grid.cells import CellCache
from taxasift.grid.plans import plan_grid
from taxasift.grid.splits import make_splits
from taxasift.pipelines.feature_selection.nodes import select_taxa
from taxasift.pipelines.modelling.nodes import fit_models, recommend_workflow
from taxasift.spec.grid import Grid, Methods
from taxasift.spec.study import Compute
from taxasift.spec.validation import Validation


@dataclass
class GridRun:
    pair: object
    splits: object
    plans: tuple
    engine: tuple

    def __post_init__(self):
        self.selections = select_taxa(self.pair, self.splits, self.plans[0], *self.engine)
        self.trials = fit_models(self.pair, self.splits, self.selections, *self.plans, *self.engine)

    def conclude(self):
        stages = (self.pair, self.splits, self.selections, self.trials)
        return recommend_workflow(*stages, *self.plans, *self.engine)

    def on(self, pair):
        """The same splits and grid on other data."""
        return replace(self, pair=pair)


def run_grid(pair, folder, *, methods=None, validation=None, compute=None, **grid):
    grid = {"selectors": ["none"], "models": ["linear"]} | grid
    plans = plan_grid(Grid(**grid), Methods(**methods or {}), [pair.task])
    splits = make_splits(pair, Validation(**validation or {"folds": 3}))
    return GridRun(pair, splits, plans, (CellCache(folder), Compute(**compute or {"workers": 1})))


def without_timings(scores):
    return scores.drop(columns=scores.filter(like="seconds").columns)
