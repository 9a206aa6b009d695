"""A user's module that is edited while Python stays alive."""

import importlib
import sys

import pytest

from taxasift.simulation import simulate
from tests.grids import run_grid

PAIR = simulate(30, 40).pair("regression")
MODULE = """
from sklearn.dummy import DummyRegressor

from {name}_helper import VALUE


class Constant(DummyRegressor):
    def predict(self, X):
        return super().predict(X) * 0 + VALUE
"""


def write_method(folder, name, value):
    (folder / f"{name}.py").write_text(MODULE.format(name=name))
    (folder / f"{name}_helper.py").write_text(f"VALUE = {value}")


def predicted_by(name, folder, **compute):
    trials = run_grid(PAIR, folder / "fits", models=[f"{name}.Constant"], compute=compute).trials
    return set(trials.predictions["predicted"])


@pytest.mark.parametrize("imported_by_the_user", [False, True])
def test_an_edit_takes_effect_at_once(imported_by_the_user, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    name = f"mine_{imported_by_the_user}"
    write_method(tmp_path, name, 1)
    if imported_by_the_user:
        importlib.import_module(name)
    else:
        assert predicted_by(name, tmp_path) == {1}
    write_method(tmp_path, name, 2)
    assert predicted_by(name, tmp_path) == {2}
