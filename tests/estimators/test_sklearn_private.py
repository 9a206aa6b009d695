"""scikit-learn's private names stand in one file, and its version is capped."""

import ast
import re
import tomllib
from pathlib import Path

from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import Pipeline

import taxasift

PACKAGE = Path(taxasift.__file__).parent
MEMBERS = {
    name
    for estimator in (RandomForestRegressor, SelectKBest, Pipeline)
    for name in dir(estimator)
    if re.fullmatch("_[a-z].*[^_]", name)  # `_repr_html_` and the like are IPython's
} - {"_fit", "_transform"}  # ordinary words, which our own classes use too


def private_names(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            paths = [f"{getattr(node, 'module', '')}.{alias.name}" for alias in node.names]
            yield from (path for path in paths if re.match(r"\.?sklearn.*\._[a-z]", path))
        else:
            named = (getattr(node, field, None) for field in ("attr", "name", "id", "value"))
            yield from (name for name in named if isinstance(name, str) and name in MEMBERS)


def test_private_names_are_found():
    for source in (
        "from sklearn.utils.validation import _check_sample_weight",
        "import sklearn.utils._param_validation",
        "model._validate_params()",
        "hasattr(model, '_parameter_constraints')",
        "def _get_support_mask(self): ...",
    ):
        assert list(private_names(source))


def test_one_file_holds_them():
    holders = {
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*.py")
        if any(private_names(path.read_text("utf-8")))
    }
    assert holders == {"estimators/sklearn_private.py"}


def test_the_version_is_capped():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    needed = project["project"]["dependencies"]
    assert any(re.fullmatch(r"scikit-learn>=[\d.]+,<[\d.]+", line) for line in needed)
