"""The notebooks run, in the kernel that `kedro jupyter` sets up."""

import subprocess
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.real_data import needs_real_data
from tests.workspaces import KEDRO


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("1_explore_a_run", "known_share"),
        ("2_scikit_learn_pipeline", "planted"),
        ("3_add_a_method", "presence_gap"),
    ],
)
def test_notebook(name, expected, finished, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    subprocess.run([*KEDRO, "jupyter", "setup"], cwd=finished.root, check=True, capture_output=True)
    folder = finished.root / "notebooks"
    notebook = nbformat.read(folder / f"{name}.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    assert expected in str(notebook.cells[-1].outputs)


@needs_real_data
def test_a_published_study_from_two_data_frames(tmp_path):
    path = Path(__file__).parents[1] / "notebooks/4_a_study_in_python.ipynb"
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", [])]
    assert "The community predicts tissue" in str(outputs)
    assert sum("image/png" in each.get("data", {}) for each in outputs) == 2
    assert (tmp_path / "tissue_report/report.html").exists()
