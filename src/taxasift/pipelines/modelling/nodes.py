from taxasift.answer.concluding import Answer, conclude
from taxasift.answer.final_model import FinalModel
from taxasift.data.pair import Pair
from taxasift.grid.cells import CellCache
from taxasift.grid.engine import Engine
from taxasift.grid.optimism import Optimism, measure_optimism
from taxasift.grid.plans import ModelPlan, SelectionPlan
from taxasift.grid.selections import Selections
from taxasift.grid.splits import Splits
from taxasift.grid.trials import Trials, run_trials
from taxasift.grid.workflows import runnable_workflows
from taxasift.spec.study import Compute


def fit_models(
    pair: Pair,
    splits: Splits,
    selections: Selections,
    selection: SelectionPlan,
    modelling: ModelPlan,
    cache: CellCache,
    compute: Compute,
) -> Trials:
    """Fit every workflow in every fold, and predict the held-out samples."""
    workflows, left_out = runnable_workflows(pair, selection, modelling)
    engine, choices = Engine(cache, compute), selections.choices()
    tables = run_trials(pair, splits.outer(), choices, workflows, engine, "fitting models")
    return Trials(*tables, left_out)


def recommend_workflow(
    pair: Pair,
    splits: Splits,
    selections: Selections,
    trials: Trials,
    selection: SelectionPlan,
    modelling: ModelPlan,
    cache: CellCache,
    compute: Compute,
) -> tuple[Answer, FinalModel]:
    """Pick a workflow, test it against chance and the controls, and list the taxa."""
    return conclude(
        pair, splits, selections, trials, (selection, modelling), Engine(cache, compute)
    )


def select_then_split(
    pair: Pair,
    splits: Splits,
    selection: SelectionPlan,
    modelling: ModelPlan,
    cache: CellCache,
    compute: Compute,
) -> Optimism:
    """Show what selecting on all samples adds to the scores. Nothing else uses the result."""
    return measure_optimism(pair, splits, selection, modelling, Engine(cache, compute))
