"""A search written in the settings runs in a grouped study."""

import numpy as np
import pytest

from taxasift.simulation import simulate
from tests.grids import run_grid
from tests.pairs import changed


@pytest.mark.parametrize("cv", [2, {"use": "sklearn.model_selection.GroupKFold", "n_splits": 2}])
def test_a_search_is_scored(cv, tmp_path):
    pair = changed(simulate(60, 40, effect=2).pair("regression"), groups=np.arange(60) // 3)
    tuned = {
        "use": "sklearn.model_selection.GridSearchCV",
        "estimator": {"use": "svm"},
        "param_grid": {"C": [1, 2]},
        "cv": cv,
    }
    run = run_grid(pair, tmp_path, methods={"models": {"tuned": tuned}}, models=["tuned"])
    assert run.conclude()[0].leaderboard["score"].item() > 0
