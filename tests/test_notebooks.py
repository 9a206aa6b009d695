"""The notebooks run, in the kernel that `kedro jupyter` sets up."""

import subprocess

import nbformat
import pytest
from nbclient import NotebookClient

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
