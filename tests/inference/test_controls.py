import numpy as np
import pandas as pd
import pytest

from taxasift.engine.engine import Engine
from taxasift.inference import controls
from taxasift.inference.controls import score_controls
from taxasift.inference.covariates import plain_columns
from taxasift.spec.study import Compute
from tests.inference.studies import (
    TASKS,
    as_proportions,
    draw_study,
    records_of,
    splits_of,
    with_counts,
)
from tests.pairs import changed


def mean_records(pair, splits):
    return records_of(
        pair, splits, lambda train, test: np.full((1, len(test)), pair.y[train].mean())
    )


def scores_of(pair):
    return score_controls(pair, splits_of(pair), Engine(Compute())).set_index("control")


def with_covariate(pair, values):
    return changed(pair, covariates=pd.DataFrame({"x": values}))


def test_the_baseline_is_the_training_mean_in_every_repeat():
    pair = draw_study("repeated", "regression", 0).pair
    splits = splits_of(pair, holdout=0.4, repeats=2)
    records = mean_records(pair, splits)
    scores = score_controls(pair, splits, Engine(Compute()))
    assert list(scores) == ["control", "metric", "score", "low", "high"]
    assert scores["control"].tolist() == ["baseline", "depth"]
    assert scores["score"][0] == pytest.approx(records.pooled_scores()["r2"][0])


def test_depth_that_follows_a_logged_target_is_exposed():
    pair = draw_study("independent", "regression", 0).pair
    assert scores_of(pair).loc["depth", "score"] < 0.1
    assert scores_of(changed(pair, y=pair.table.totals, log=True)).loc["depth", "score"] > 0.7
    shares = as_proportions(changed(pair, y=pair.table.totals, log=True))
    assert scores_of(shares).loc["depth", "score"] > 0.7


@pytest.mark.parametrize("task", TASKS)
def test_the_community_adds_to_noise_but_not_to_the_answer(task):
    pair = draw_study("independent", task, 0, effect=1.5).pair
    noise = np.random.default_rng(5).choice(["a", "b", ""], 100)
    assert scores_of(with_covariate(pair, noise)).loc["added_by_community", "low"] > 0.1
    assert scores_of(with_covariate(pair, pair.y * 1.0)).loc["added_by_community", "score"] < 0.02


def test_test_samples_inform_no_control():
    pair = draw_study("repeated", "regression", 0, effect=1).pair
    train, test = split = splits_of(pair).outer[0]
    counts, y, x = pair.table.counts.toarray(), pair.y.copy(), np.arange(100.0)
    before = with_covariate(pair, x.copy())
    counts[test[1:]], y[test], x[test[1:]] = 7, 99, -5
    after = with_covariate(with_counts(pair, counts, y=y), x)
    first, second = (
        controls._predictions(p, p.table.totals, *[plain_columns(p.design)] * 2, split, train, 0)
        for p in (before, after)
    )
    assert len(first) == 4
    for name in first:
        assert np.array(first[name])[:, 0] == pytest.approx(np.array(second[name])[:, 0])
