"""Making the final model out of the recommended workflow."""

from dataclasses import replace

from taxasift.answer.final_model import FinalModel
from taxasift.answer.leaderboard import Leaderboard
from taxasift.answer.verdict import Verdict
from taxasift.data.pair import Pair
from taxasift.engine.engine import Engine
from taxasift.engine.fits import OK
from taxasift.grid.selecting import run_selectors
from taxasift.plan.grid import ModelPlan, SelectionPlan
from taxasift.plan.workflows import find_workflow
from taxasift.validation.schemes import Splits


def make_final_model(
    pair: Pair,
    splits: Splits,
    leaderboard: Leaderboard,
    verdict: Verdict,
    selection: SelectionPlan,
    modelling: ModelPlan,
    engine: Engine,
) -> FinalModel:
    """Select the recommended workflow's taxa on all samples. If that fails, so does the verdict."""
    if not verdict.recommended:
        return FinalModel(verdict)
    workflow, recipes = find_workflow(verdict.best, pair, selection, modelling)
    final = run_selectors(
        pair, [splits.final], {workflow: recipes}, engine, "selecting taxa on all samples"
    )
    [kept] = final.each
    if kept.status != OK:
        verdict = replace(verdict, objection=f"on all samples together, {kept.status}")
        return FinalModel(verdict, is_provisional=final.is_provisional)
    methods = recipes.for_model(kept.features)
    return FinalModel(
        verdict,
        pair,
        splits.final,
        *methods,
        leaderboard.margin,
        inner_features=kept.inner_features,
    )
