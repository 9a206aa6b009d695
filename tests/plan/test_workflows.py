import pytest

from taxasift.errors import InputError
from taxasift.plan.grid import plan_grid
from taxasift.plan.workflows import runnable_workflows
from taxasift.simulation import simulate
from taxasift.spec.grid import Grid, Methods
from tests.pairs import changed

SIMULATION = simulate(20, 40)
METHODS = Methods(transforms={"species": {"use": "aggregate", "rank": "species"}})


def runnable(task, scale="reads", **grid):
    pair = changed(SIMULATION.pair(task), scale=scale)
    grid = Grid(**{"selectors": ["none"], "models": ["svm"]} | grid)
    workflows, left_out = runnable_workflows(pair, *plan_grid(grid, METHODS, [task]))
    return list(workflows), " ".join(left_out["reason"])


@pytest.mark.parametrize(
    ("task", "grid", "reason"),
    [
        ("regression", {"models": ["svm", "naive_bayes"]}, "naive_bayes cannot do regression"),
        ("regression", {"selectors": ["none", "chi2"]}, "chi2 cannot do regression"),
        ("classification", {"selectors": ["none", "pearson"]}, "pearson cannot do classification"),
        ("classification", {"transforms": ["clr"], "selectors": ["none", "chi2"]}, "negative"),
        ("regression", {"transforms": ["log", "species"]}, "no rank 'species'"),
        ("regression", {"transforms": ["log", "rarefied"], "scale": "proportions"}, "whole read"),
        ("regression", {"transforms": ["log", "clr"], "models": ["blend"]}, "ran under log"),
        ("regression", {"transforms": ["pca", "clr"], "models": ["blend"]}, "not components"),
    ],
)
def test_what_makes_no_sense_is_left_out_and_listed(task, grid, reason):
    workflows, reasons = runnable(task, **grid)
    assert len(workflows) == 1
    assert reason in reasons


def test_a_grid_with_nothing_left_is_refused():
    with pytest.raises(InputError, match=r"no workflow.*naive_bayes"):
        runnable("regression", models=["naive_bayes"])


def test_ensembles_run_where_chi2_cannot():
    assert runnable("classification", transforms=["clr"], selectors=["union"])[0]
