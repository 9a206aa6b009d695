"""A published cohort gives one answer, however the study is started."""

import zipfile
from pathlib import Path

import pandas as pd
import yaml

import taxasift
from taxasift.workspace.creating import LOCAL_PARAMETERS, create_workspace
from tests.real_data import needs_real_data
from tests.workspaces import Workspace

GRID = {"selectors": ["none", "f_test"], "models": ["blend"]}
SETTINGS = {"group": "none", "grid": GRID, "validation": {"folds": 3, "repeats": 1}}


@needs_real_data
def test_python_kedro_and_a_workspace_of_0_1_0_agree(tmp_path):
    results = taxasift.run_study(published="hill_burns_pd", target="case_control", **SETTINGS)
    results.write(tmp_path / "written")
    expected = pd.read_csv(tmp_path / "written/summary.csv")
    assert list(expected["answer"]) == ["predicts"]

    create_workspace(tmp_path / "new")
    with zipfile.ZipFile(Path(__file__).parents[1] / "storage/format_1.zip") as archive:
        archive.extractall(tmp_path / "old")
    dataset = SETTINGS | {"targets": {"case_control": {"column": "case_control"}}}
    parameters = yaml.safe_dump({"datasets": {"hill_burns_pd": dataset}})
    for workspace in (Workspace(tmp_path / "new"), Workspace(tmp_path / "old")):
        (workspace.root / LOCAL_PARAMETERS).write_text(parameters)
        workspace.run()
        pd.testing.assert_frame_equal(workspace.table("summary"), expected)
