"""What selecting taxa before splitting adds to a score, on true and on shuffled labels.

These figures leak on purpose. They are stored apart, so that none can reach a recommendation.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from taxasift.data.pair import Pair
from taxasift.evaluation.held_out import pooled_scores
from taxasift.grid.choices import choose_taxa
from taxasift.grid.engine import Engine
from taxasift.grid.plans import ModelPlan, SelectionPlan
from taxasift.grid.splits import Splits
from taxasift.grid.trials import Trials, run_trials
from taxasift.grid.workflows import runnable_selections, runnable_workflows

HONEST = "selected inside each fold"
OPTIMISTIC = "OPTIMISTIC: selected on all samples"


@dataclass(frozen=True)
class Optimism:
    """`scores` has `labels` (true or shuffled), `protocol`, the workflow and its pooled metrics."""

    scores: pd.DataFrame


def measure_optimism(
    pair: Pair, splits: Splits, selection: SelectionPlan, modelling: ModelPlan, engine: Engine
) -> Optimism:
    selections, _ = runnable_selections(pair, selection)
    workflows, left_out = runnable_workflows(pair, selection, modelling)
    parts = splits.outer()
    shuffled = replace(pair, y=np.random.default_rng(splits.seed).permutation(pair.y))
    tables = []
    for labels, variant in {"true": pair, "shuffled": shuffled}.items():
        label = f"selecting before splitting, {labels} labels"
        *in_fold, on_all = choose_taxa(variant, [*parts, splits.final()], selections, engine, label)
        for protocol, choices in {HONEST: in_fold, OPTIMISTIC: [on_all] * len(parts)}.items():
            trials = Trials(
                *run_trials(variant, parts, choices, workflows, engine, label), left_out
            )
            names, held_out = trials.held_out(variant)
            if held_out is not None:
                names.insert(0, "protocol", protocol)
                names.insert(0, "labels", labels)
                tables.append(names.join(pooled_scores(held_out)))
    return Optimism(pd.concat(tables, ignore_index=True) if tables else pd.DataFrame())
