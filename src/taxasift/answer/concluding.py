"""Drawing a pair's answer, and its final model, from the finished grid."""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pandas as pd

from taxasift.answer.agreement import measure_agreement
from taxasift.answer.final_model import INTERVAL_LEVEL, FinalModel
from taxasift.answer.importances import importances
from taxasift.answer.leaderboard import rank_workflows
from taxasift.answer.taxa import list_taxa
from taxasift.answer.verdict import PREDICTS, SEE_CONTROLS, UNCERTAIN, Verdict, judge
from taxasift.data.pair import Pair
from taxasift.evaluation.conformal import conformal_margin
from taxasift.evaluation.controls import control_scores
from taxasift.evaluation.held_out import HeldOut
from taxasift.evaluation.metrics import METRICS
from taxasift.evaluation.permutation import permutation_p_value
from taxasift.grid.cells import FAILED, OK
from taxasift.grid.choices import choose_taxa
from taxasift.grid.engine import Engine
from taxasift.grid.plans import ModelPlan, SelectionPlan
from taxasift.grid.selections import Selections
from taxasift.grid.splits import Splits
from taxasift.grid.trials import Trials
from taxasift.grid.workflows import WORKFLOW, runnable_selections, runnable_workflows

TAXA_COLUMNS = [
    *("taxon", "lineage", "frequency", "importance", "effect", "top_class", "q_value", "confirmed"),
    *("prevalence", "selectors", "n_twins", "twins", "rank"),
]
_MOST_IMPORTANCE_FOLDS = 10


@dataclass(frozen=True)
class Answer:
    """What a pair's grid shows.

    Attributes
    ----------
    leaderboard : DataFrame
        Per workflow, best first: `rank`, names, `status`, pooled `score` with `low` and `high`,
        `p_vs_best`, `tied`, `fewest_taxa`, every metric, and mean `n_features` and `seconds`.
    controls : DataFrame
        `control, metric, score, low, high`.
    taxa : DataFrame
        TAXA_COLUMNS. `rank` is "" for the table's own taxa.
    stability, overlap : DataFrame
        `transform, selector, stability` and `transform, first, second, overlap`.
    is_provisional : bool
        Whether a cell failed, so that the next run should try it again.
    """

    verdict: Verdict
    leaderboard: pd.DataFrame
    controls: pd.DataFrame
    taxa: pd.DataFrame
    stability: pd.DataFrame
    overlap: pd.DataFrame
    is_provisional: bool = False

    @property
    def doubts(self) -> list[str]:
        return self.verdict.doubts(self.controls) if self.verdict.recommended else []

    @property
    def standing(self) -> str:
        """The answer in a word or two."""
        verdict = self.verdict
        if not verdict.recommended:
            return "no recommendation" if verdict.best else "failed"
        if not verdict.low > verdict.chance:
            return UNCERTAIN
        return SEE_CONTROLS if self.doubts else PREDICTS


def conclude(
    pair: Pair,
    splits: Splits,
    selections: Selections,
    trials: Trials,
    plans: tuple[SelectionPlan, ModelPlan],
    engine: Engine,
) -> tuple[Answer, FinalModel]:
    selectors, _ = runnable_selections(pair, plans[0])
    transforms = {names[0]: selection.transform for names, selection in selectors.items()}
    complete, held_out = trials.held_out(pair)
    board, found = rank_workflows(pair.task, trials.scores, complete, held_out, splits.seed)
    agreement = measure_agreement(selections)
    if held_out is None or found is None:
        verdict = Verdict(METRICS[pair.task][0], [], "no workflow ran in every fold")
        controls = pd.DataFrame(columns=["control", "metric", "score", "low", "high"])
        answer = Answer(verdict, board, controls, pd.DataFrame(columns=TAXA_COLUMNS), *agreement)
        return answer, FinalModel(verdict)

    best = tuple(board.loc[0, WORKFLOW])
    of_best = replace(held_out, predicted=held_out.predicted[[found.best]], probabilities=None)
    parts, final = splits.outer(), splits.final()
    by_repeat = [
        [(part.train, part.test) for part in same] for _, same in groupby(parts, lambda p: p.repeat)
    ]
    jobs = {
        "choice": lambda: choose_taxa(pair, [final], {best[:2]: selectors[best[:2]]}, engine, ""),
        "taxa": lambda: list_taxa(pair, final, transforms, selections),
        "controls": lambda: control_scores(pair, by_repeat, of_best, splits.seed),
        "test": lambda: permutation_p_value(pair, by_repeat[0], splits.seed),
    }
    done = dict(engine.side_by_side(jobs))
    verdict = judge(pair, list(best), found, done["test"], done["controls"])

    workflow = runnable_workflows(pair, *plans)[0][best]
    taxa, n_parts = done["taxa"], min(len(by_repeat[0]), _MOST_IMPORTANCE_FOLDS)
    choices = [named[best[:2]] for named in selections.choices()[:n_parts]]
    taxa["importance"], is_whole = importances(
        pair, parts[:n_parts], workflow, choices, taxa, engine
    )
    choice = done["choice"][0][best[:2]]
    if verdict.recommended and choice.status != OK:
        verdict = replace(verdict, objection=f"on all samples together, {choice.status}")
    retry = not is_whole or choice.status.startswith(FAILED)
    answer = Answer(verdict, board, done["controls"], taxa[TAXA_COLUMNS], *agreement, retry)
    if not verdict.recommended:
        return answer, FinalModel(verdict)
    return answer, FinalModel(
        verdict, pair, final, workflow, choice.features, _margin(pair, of_best)
    )


def _margin(pair: Pair, held_out: HeldOut) -> float:
    if pair.classes:
        return np.nan
    observed, predicted = held_out.observed, held_out.predicted[0]
    residuals = np.log(observed / predicted) if pair.log_target else observed - predicted
    return conformal_margin(residuals, held_out.unit, INTERVAL_LEVEL)
