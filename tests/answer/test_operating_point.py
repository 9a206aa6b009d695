"""The lead score, the cut between classes, and where the recommendation starts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import taxasift
from taxasift.errors import InputError
from taxasift.simulation import simulate
from taxasift.tasks.operating_point import OperatingPoint
from tests.grids import run_grid
from tests.pairs import changed

SIMULATION = simulate(400, 60, effect=0.5, plant_in_top=20)
TABLE, PH = SIMULATION.table, SIMULATION.metadata["ph"].astype(float)
COUNTS = pd.DataFrame(TABLE.counts.toarray(), TABLE.samples, TABLE.taxa)
METADATA = pd.DataFrame({"ph": PH, "status": np.where(PH.rank() > 330, "ill", "healthy")})
METHODS = {
    "models": {
        "random_forest": {"n_estimators": 60, "min_samples_leaf": 3},
        "weighted": {"use": "random_forest", "min_samples_leaf": 9, "class_weight": "balanced"},
        "only_scores": {"use": "sklearn.linear_model.RidgeClassifier", "alpha": 0.01},
    }
}


def study(models=("random_forest",), target="status", **validation):
    return taxasift.run_study(
        COUNTS,
        METADATA,
        target=target,
        methods=METHODS,
        grid={"selectors": ["none"], "models": list(models)},
        validation={"folds": 3, "repeats": 1} | validation,
    )


def test_auroc_leads_and_every_kind_of_model_is_cut_in_balance():
    results = study(["random_forest", "weighted", "adaboost", "lasso", "only_scores"])
    board = results.leaderboard
    assert list(results.summary["metric"]) == ["auroc"]
    assert list(board["score"]) == pytest.approx(list(board["auroc"]))
    assert (board[["sensitivity", "specificity"]] > 0.55).all(axis=None)
    scores = results.performance.set_index("metric")
    assert ((scores["low"] < scores["score"]) & (scores["score"] < scores["high"])).all()
    widths = scores["high"] - scores["low"]
    assert widths["sensitivity"] > 1.5 * widths["specificity"]


def test_left_to_itself_a_forest_misses_the_rare_class():
    assert study(operating_point="model").leaderboard.at[0, "sensitivity"] < 0.4


@pytest.mark.parametrize("rate", ["specificity", "sensitivity"])
def test_a_stated_rate_is_met_on_held_out_samples_and_named_in_the_report(rate, tmp_path):
    results = study(operating_point={rate: 0.9})
    assert results.leaderboard.at[0, rate] == pytest.approx(0.9, abs=0.06)
    assert f"gave 90% {rate} on inner" in results.write(tmp_path).read_text("utf-8")
    new = results.model.predict(COUNTS)
    bar = results.model.fitted.bars[1]
    assert list(new["predicted"] == "ill") == list(new["p_ill"] > bar)


@pytest.mark.parametrize(
    ("metric", "leads"),
    [
        ("F1", ["f1", "r2"]),
        ("average_precision", ["average_precision", "r2"]),
        ("brier", ["brier_skill", "r2"]),
        ("mae", ["auroc", "mae_skill"]),
    ],
)
def test_a_metric_leads_wherever_it_applies(metric, leads):
    results = study(target=["status", "ph"], metric=metric)
    assert list(results.summary["metric"]) == leads
    assert (results.summary["estimate"] > results.summary["chance"] + 0.05).all()
    assert "Expect" in repr(results)


@pytest.mark.parametrize(
    ("validation", "words"),
    [
        ({"metric": "auc"}, "auroc"),
        ({"operating_point": "youden"}, "specificity: 0.9"),
        ({"operating_point": {"specificity": 90}}, "less than 1"),
        ({"operating_point": {"specificity": 0.9, "sensitivity": 0.9}}, "either"),
    ],
)
def test_a_bad_setting_is_refused(validation, words):
    with pytest.raises(InputError, match=words):
        study(**validation)


def test_where_ten_taxa_of_5000_carry_everything_a_selector_wins():
    rng = np.random.default_rng(0)
    levels = rng.normal(size=(160, 5000)) * (rng.random((160, 5000)) < 0.15)
    is_ill = np.arange(160) % 2
    levels[:, :10] = rng.normal(size=(160, 10)) + 0.75 * is_ill[:, None] * np.tile([1, -1], 5)
    counts = pd.DataFrame(rng.poisson(20 * np.exp(levels) * (levels != 0))).add_prefix("otu")
    results = taxasift.run_study(
        counts.rename(index="s{}".format),
        pd.DataFrame({"ill": is_ill}).rename(index="s{}".format),
        target="ill",
        validation={"repeats": 1},
        grid={
            "transforms": ["hellinger"],
            "selectors": ["none", "f_test"],
            "sizes": [10],
            "models": ["extra_trees"],
        },
    )
    assert list(results.summary["selector"]) == ["f_test@10"]
    assert "It beat the default" in " ".join(repr(results).split())


def test_a_stated_specificity_holds_after_selecting_from_noise():
    noise = np.random.default_rng(0).poisson(5, (150, 800))
    pair = changed(simulate(150, 800).pair("classification"), counts=noise)
    pair = replace(
        pair, task=replace(pair.task, operating_point=OperatingPoint("specificity", 0.9))
    )
    run = run_grid(pair, None, selectors=["f_test"], sizes=[50, "auto"], models=["linear"])
    assert (run.trials.held_out.pooled_scores()["specificity"] > 0.78).all()


def test_the_default_is_a_known_model_on_all_taxa_whatever_its_name_or_place():
    methods = {"models": {"mine": {"use": "extra_trees", "n_estimators": 5}}}
    grid = {"transforms": ["pca", "prevalence", "relative"], "models": ["linear", "mine"]}
    answer, _ = run_grid(SIMULATION.pair("regression"), None, methods=methods, **grid).conclude()
    assert answer.default == ["relative", "none", "mine"]
