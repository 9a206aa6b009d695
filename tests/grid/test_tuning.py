"""Settings that are searched on inner folds."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor

from taxasift.errors import InputError
from taxasift.grid.boundary import prepare
from taxasift.models import GradientBoostingClassifier, GradientBoostingRegressor
from taxasift.simulation import simulate
from tests.grids import run_grid

SIMULATION = simulate(90, 80, effect=1.5, plant_in_top=20, samples_per_subject=2)
PAIR = SIMULATION.pair("regression")
NEIGHBOURS = "sklearn.neighbors.KNeighborsRegressor"


def chosen(run, setting):
    return run.trials.tuning.query("setting == @setting")["value"].tolist()


def test_the_choice_and_the_predictions_are_those_of_a_grid_search_on_the_inner_folds():
    values = {"n_neighbors": [1, 4, 30], "weights": ["uniform", "distance"]}
    methods = {"models": {"near": {"use": NEIGHBOURS, "tune": values}}}
    run = run_grid(PAIR, None, methods=methods, models=["near"])
    X = PAIR.table.counts.toarray() / PAIR.table.totals[:, None]
    predicted, sizes = [], []
    for split in run.splits.outer:
        inner = [np.searchsorted(split.train, rows) for part in split.inner() for rows in part]
        search = GridSearchCV(
            KNeighborsRegressor(),
            values,
            scoring=lambda model, X, y: -np.square(model.predict(X) - y).sum(),
            cv=list(zip(inner[::2], inner[1::2], strict=True)),
        ).fit(X[split.train], PAIR.y[split.train])
        predicted.append(search.predict(X[split.test]))
        sizes.append(str(search.best_params_["n_neighbors"]))
    assert chosen(run, f"{NEIGHBOURS}.n_neighbors") == sizes
    assert_allclose(run.trials.held_out.predicted[0], np.concatenate(predicted), rtol=1e-3)


def test_rounds_share_one_fit_per_inner_fold(monkeypatch):
    fit, sizes = GradientBoostingRegressor.fit, []
    monkeypatch.setattr(
        GradientBoostingRegressor,
        "fit",
        lambda self, X, y: sizes.append(self.n_estimators) or fit(self, X, y),
    )
    methods = {"models": {"gradient_boosting": {"tune": {"n_estimators": [1, 30, 3]}}}}
    run = run_grid(PAIR, None, methods=methods, models=["gradient_boosting"])
    assert chosen(run, "gradient_boosting.n_estimators") == ["30"] * 3
    assert sizes == [30] * 3 * (3 + 1)


def test_the_first_rounds_are_the_shorter_model():
    X, y = PAIR.table.counts, np.arange(90) % 3
    long, short = (GradientBoostingClassifier(n, random_state=0).fit(X, y) for n in (9, 4))
    assert_allclose(long.first_rounds(4).predict_proba(X), short.predict_proba(X))


@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("model", ["lasso", "linear", "svm"])
def test_a_penalty_is_chosen_from_the_listed_ones(model, task):
    block = {"tune": {"C": [1e-5, 1.0], "alpha": [1e-9, 0.1 if model == "lasso" else 50.0, 1e6]}}
    block = {"tune": {"C": [1e-5, 1.0]}} if model == "svm" else block
    run = run_grid(SIMULATION.pair(task), None, methods={"models": {model: block}}, models=[model])
    assert set(run.trials.tuning["value"]) <= {"1.0", "0.1", "50.0"}
    assert len(run.trials.tuning) == 3


EVERYTHING = {
    "methods": {
        "transforms": {
            "common": {
                "steps": [{"use": "prevalence", "tune": {"min_share": [0.99, 0.1]}}, "relative"]
            }
        },
        "selectors": {
            "f_test": {"tune": {"n_features": [1, 12]}},
            "mutual_info_knn": {"n_features": "auto", "tune": {"n_neighbors": [3, 5]}},
        },
        "models": {"random_forest": {"n_estimators": 10, "tune": {"min_samples_leaf": [40, 1]}}},
    },
    "transforms": ["common"],
    "selectors": ["f_test", "mutual_info_knn"],
    "models": ["random_forest"],
}


@pytest.fixture(scope="module")
def everything():
    return run_grid(PAIR, None, **EVERYTHING)


def test_a_transform_a_selector_and_a_model_are_tuned_together(everything):
    assert set(everything.trials.scores["status"]) == {"ok"}
    assert chosen(everything, "prevalence.min_share") == ["0.1"] * 6
    assert chosen(everything, "f_test.n_features") == ["12"] * 3
    assert chosen(everything, "random_forest.min_samples_leaf") == ["1"] * 6
    assert list(everything.trials.scores["n_features"][:3]) == [12] * 3
    model = everything.conclude()[1]
    assert model.fitted.tuned == {"random_forest.min_samples_leaf": "1"}


def test_no_test_sample_informs_a_choice(everything):
    test, y = everything.splits.outer[0].test, PAIR.y.copy()
    y[test] = -100 * y[test]
    prepare.cache_clear()
    changed = everything.on(replace(PAIR, y=y))
    before, after = (run.trials.held_out.predicted[:, : len(test)] for run in (everything, changed))
    assert_array_equal(before, after)


@pytest.mark.parametrize(
    ("tune", "words"),
    [
        ({"max_dept": [1]}, "max_depth"),
        ({"max_depth": 3}, "a list of values for 'max_depth'"),
        ({"max_depth": [3, -1]}, "-1"),
        ({"max_depth": [*range(1, 31)], "n_estimators": [*range(1, 31)]}, "900 combinations"),
    ],
)
def test_a_bad_search_is_refused_before_any_work(tune, words):
    with pytest.raises(InputError, match=words):
        run_grid(
            PAIR,
            None,
            methods={"models": {"random_forest": {"tune": tune}}},
            models=["random_forest"],
        )


def test_a_tuned_rank_is_the_same_for_the_blend_and_its_selector():
    steps = [{"use": "aggregate", "tune": {"rank": ["family", "genus"]}}, "clr"]
    methods = {
        "transforms": {"pooled": {"steps": steps}},
        "models": {"blend": {"n_estimators": 10}},
    }
    grid = {"transforms": ["pooled"], "selectors": ["f_test"], "models": ["linear", "blend"]}
    run = run_grid(PAIR, None, methods=methods, **grid)
    ranks = chosen(run, "aggregate.rank")
    assert len(ranks) == 6 and ranks[:3] == ranks[3:]
    steps[0]["tune"]["rank"] = ["gneus", "family"]
    with pytest.raises(InputError, match="no rank 'gneus'"):
        run_grid(PAIR, None, methods=methods, **grid)


def test_a_value_that_is_set_overrides_an_inherited_search():
    models = {
        "random_forest": {"tune": {"n_estimators": [5, 9]}},
        "small": {"use": "random_forest", "n_estimators": 3},
    }
    assert run_grid(PAIR, None, methods={"models": models}, models=["small"]).trials.tuning.empty
