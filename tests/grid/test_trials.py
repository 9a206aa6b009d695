import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, mean_absolute_error

from taxasift.engine.engine import default_workers
from taxasift.engine.fits import Fit
from taxasift.simulation import simulate
from tests.grids import run_grid, without_timings
from tests.pairs import changed

SIMULATION = simulate(60, 150, n_classes=3)
PAIR = SIMULATION.pair("regression")


@pytest.fixture
def computed(monkeypatch):
    """The names of the functions that really ran."""
    names, compute = [], Fit.compute
    monkeypatch.setattr(
        Fit, "compute", lambda c, p: names.append(c.function.__name__) or compute(c, p)
    )
    return names


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_one_worker_and_several_give_identical_results(task, tmp_path):
    grid = {"selectors": ["none", "rfe", "mrmr"], "models": ["random_forest", "lasso", "svm"]}
    one, three = (
        run_grid(SIMULATION.pair(task), tmp_path / str(n), compute={"workers": n}, **grid).trials
        for n in (1, 3)
    )
    assert one.predictions.equals(three.predictions)
    assert without_timings(one.scores).equals(without_timings(three.scores))


def test_adding_a_model_computes_only_its_fits_and_changes_no_other(tmp_path, computed):
    before = run_grid(PAIR, tmp_path, selectors=["f_test"], models=["adaboost"]).trials
    computed.clear()
    after = run_grid(PAIR, tmp_path, selectors=["f_test"], models=["svm", "adaboost"]).trials
    assert computed == ["predict_held_out"] * 3
    kept = after.scores[after.scores["model"] == "adaboost"].reset_index(drop=True)
    pd.testing.assert_frame_equal(kept, before.scores)


def test_no_damage_to_a_cached_fit_changes_a_result(tmp_path, computed):
    before = run_grid(PAIR, tmp_path).trials
    path = next(tmp_path.rglob("*.zip"))
    whole = path.read_bytes()
    flips = [
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, len(whole), 13)
    ]
    computed.clear()
    for damaged in [whole[:100], *flips]:
        path.write_bytes(damaged)
        assert run_grid(PAIR, tmp_path).trials.predictions.equals(before.predictions)
    assert len(flips) / 2 < len(computed) <= len(flips) + 1


def test_a_fit_is_reused_unless_something_that_it_is_given_changes(tmp_path, computed):
    run = run_grid(PAIR, tmp_path)
    computed.clear()
    run.on(changed(PAIR, dataset="renamed", covariates=pd.DataFrame({"age": PAIR.y})))
    assert computed == []
    for change in ({"y": PAIR.y + 1}, {"log": True}, {"totals": 2 * PAIR.table.totals}):
        run.on(changed(PAIR, **change))
    assert len(computed) == 3 * 3


@pytest.mark.parametrize(
    ("error", "words"), [("ValueError", "on purpose"), ("MemoryError", "memory")]
)
def test_a_failing_model_is_recorded_and_the_others_go_on(error, words, tmp_path):
    methods = {"models": {"broken": {"use": "tests.own_methods.Broken", "error": error}}}
    trials = run_grid(PAIR, tmp_path, methods=methods, models=["broken", "svm"]).trials
    assert trials.scores["status"].str.contains(words).tolist() == [True] * 3 + [False] * 3
    assert trials.workflows["model"][trials.complete].tolist() == ["svm"]
    assert trials.is_provisional


def test_a_logged_target_is_scored_on_its_own_scale(tmp_path):
    plain = run_grid(PAIR, tmp_path).trials
    logged = run_grid(changed(PAIR, y=np.exp(PAIR.y), log=True), tmp_path).trials
    np.testing.assert_allclose(
        logged.predictions["predicted"], np.exp(plain.predictions["predicted"])
    )
    first = logged.predictions.query("fold == 0")
    assert logged.scores.at[0, "mae"] == pytest.approx(
        mean_absolute_error(first["observed"], first["predicted"])
    )


def test_a_class_that_a_fold_never_trained_on_has_probability_zero(tmp_path):
    pair = SIMULATION.pair("classification")
    groups = np.where(pair.y == 0, "only", np.arange(60) % 4).astype(str)
    trials = run_grid(changed(pair, groups=groups), tmp_path).trials
    unseen = trials.predictions.query("observed == 'state_1'")
    assert (unseen["p_state_1"] == 0).all()
    np.testing.assert_allclose(trials.predictions.filter(like="p_state").sum(axis=1), 1)
    fold = trials.predictions.query("fold == 1")
    assert trials.scores.at[1, "f1"] == pytest.approx(
        f1_score(fold["observed"], fold["predicted"], average="macro")
    )


def test_a_batch_job_limits_the_default_workers(monkeypatch):
    monkeypatch.setattr("taxasift.engine.engine.cpu_count", lambda: 64)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "3")
    assert default_workers() == 3


def test_a_model_that_changes_its_input_harms_no_other(tmp_path):
    methods = {"models": {"greedy": {"use": "sklearn.linear_model.Ridge", "copy_X": False}}}
    alone, beside = (
        run_grid(PAIR, tmp_path / name, methods=methods, transforms=["clr"], models=models).trials
        for name, models in {"alone": ["adaboost"], "beside": ["greedy", "adaboost"]}.items()
    )
    after = beside.predictions.query("model == 'adaboost'")["predicted"]
    assert after.tolist() == alone.predictions["predicted"].tolist()
