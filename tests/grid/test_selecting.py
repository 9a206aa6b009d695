import numpy as np
import pandas as pd
import pytest

from taxasift.grid.rankings import within_one_standard_error
from taxasift.grid.selecting import KEPT_NOTHING
from taxasift.selectors import MRMR
from taxasift.simulation import simulate
from tests.grids import run_grid

SIMULATION = simulate(90, 300, n_planted=6, effect=1.5)
PAIR = SIMULATION.pair("regression")


def chosen(run, selector, fold=0):
    features = run.selections.features
    return features[(features["selector"] == selector) & (features["fold"] == fold)]


def test_a_sweep_and_an_ensemble_share_one_fit_per_fold(tmp_path, monkeypatch):
    fits, fit = [], MRMR.fit
    monkeypatch.setattr(MRMR, "fit", lambda self, *data: fits.append(1) or fit(self, *data))
    members = [{"use": "mrmr", "n_features": 7}, {"use": "f_test", "n_features": 7}]
    methods = {"selectors": {"union": {"members": members}}}
    run = run_grid(PAIR, tmp_path, methods=methods, selectors=["mrmr", "union"], sizes=[7, 20])
    assert len(fits) == 3
    few, many = (chosen(run, f"mrmr@{size}")["feature"].tolist() for size in (7, 20))
    assert (few, len(many)) == (many[:7], 20)
    assert set(few) <= set(chosen(run, "union")["feature"])
    assert chosen(run, "union")["votes"].sum() == 14


@pytest.mark.parametrize("selector", ["rfe", "forest_importance", "hybrid"])
def test_adding_a_size_changes_no_other(selector, tmp_path):
    methods = {"selectors": {"hybrid": {"steps": ["variance", "rfe"]}}}
    runs = [
        run_grid(PAIR, tmp_path, methods=methods, selectors=[selector], sizes=sizes)
        for sizes in ([30], [4, 30, 60])
    ]
    alone, among = (set(chosen(run, f"{selector}@30")["feature"]) for run in runs)
    assert alone == among


def test_auto_keeps_few_taxa_where_few_carry_the_signal(tmp_path):
    features = chosen(
        run_grid(PAIR, tmp_path, selectors=["spearman"], sizes=["auto"]), "spearman@auto"
    )
    assert len(features) == 10
    assert len(set(features["feature"]) & set(SIMULATION.planted["ph"])) >= 5


def test_one_standard_error_by_hand():
    skills = np.array([[0.1, 0.45, 0.4], [0.2, 0.45, 0.5], [0.3, 0.45, 0.6]])
    assert within_one_standard_error([10, 25, 50], skills) == (25, pytest.approx(0.45))


def test_an_empty_selection_is_recorded_and_ranks_last(tmp_path):
    methods = {"variance": {"threshold": 5}, "consensus_3": {"members": ["f_test", "variance"]}}
    selectors = ["variance", "consensus_3", "none"]
    run = run_grid(PAIR, tmp_path, methods={"selectors": methods}, selectors=selectors)
    board = run.conclude()[0].leaderboard
    assert board["selector"].tolist() == ["none", "variance", "consensus_3"]
    assert board["status"].tolist() == ["ok", KEPT_NOTHING, KEPT_NOTHING]
    assert pd.isna(board["score"]).tolist() == [False, True, True]
    assert not run.trials.is_provisional
