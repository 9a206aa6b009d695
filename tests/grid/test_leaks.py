"""Nothing about a test sample informs what its fold learns."""

import numpy as np
import pandas as pd
import pytest

from taxasift.plan.recipes import BUILT_IN, ENSEMBLES
from taxasift.simulation import simulate
from tests.grids import run_grid
from tests.pairs import changed

TASKS = ["regression", "classification"]
SELECTORS = list(BUILT_IN["selectors"])
SMALL_FOREST = {"use": "random_forest", "n_estimators": 10}
METHODS = {
    "selectors": {
        "hybrid": {"steps": [{"use": "f_test", "n_features": 30}, {"use": "rfe", "n_features": 5}]},
        "rfe": {"step": 0.3, "estimator": SMALL_FOREST},
        **{name: {"members": ["f_test", "mrmr", "variance"]} for name in ENSEMBLES},
    },
    "transforms": {"chained": {"steps": ["aggregate", "prevalence", "clr"]}},
}
GRIDS = {
    "selectors": {"selectors": [*SELECTORS, "hybrid"]},
    "sizes": {"selectors": [*SELECTORS, "hybrid"], "sizes": [5, "auto"]},
    "transforms": {
        "transforms": [*BUILT_IN["transforms"], "chained"],
        "selectors": ["none", "f_test"],
        "sizes": [3],
    },
    "models": {"models": list(BUILT_IN["models"])},
}


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("grid", GRIDS)
def test_changing_test_samples_changes_nothing_learned(grid, task, tmp_path):
    pair = simulate(60, 80, depth=600, samples_per_subject=2).pair(task, grouped=True)
    run = run_grid(pair, tmp_path, methods=METHODS, validation={"holdout": 0.3}, **GRIDS[grid])
    test = run.splits.outer[0].test
    altered, witnesses = test[::2], pair.design.samples[test[1::2]]

    counts, y = pair.table.counts.toarray(), pair.y.copy()
    counts[altered] = np.random.default_rng(0).poisson(500, (len(altered), 80))
    y[test] = 1 - y[test]
    other = run.on(changed(pair, counts=counts, y=y))

    assert not run.trials.is_provisional, set(run.trials.scores["status"])
    pd.testing.assert_frame_equal(run.selections.features, other.selections.features)
    before, after = (each.trials.predictions.drop(columns="observed") for each in (run, other))
    is_witness = before["sample"].isin(witnesses)
    pd.testing.assert_frame_equal(before[is_witness], after[is_witness], rtol=1e-9)
    assert not before.equals(after)


@pytest.mark.parametrize("task", TASKS)
def test_every_selector_scores_at_chance_on_shuffled_labels(task, tmp_path):
    pair = simulate(150, 300, depth=1000).pair(task)
    metric, most = ("r2", 0.02) if task == "regression" else ("auroc", 0.58)
    scores = []
    for seed in range(4):
        shuffled = changed(pair, y=np.random.default_rng(seed).permutation(pair.y))
        run = run_grid(shuffled, None, methods=METHODS, selectors=SELECTORS, sizes=[20])
        complete = run.trials.complete
        names, held_out = run.trials.workflows.take(complete), run.trials.held_out.take(complete)
        scores.append(held_out.pooled_scores()[metric].set_axis(names["selector"]))
    means = pd.concat(scores, axis=1).dropna().mean(axis=1)
    assert len(means) >= 12
    assert means.max() < most
