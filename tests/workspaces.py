"""A small workspace, and `kedro run` in it as a user would type it."""

import shutil
import subprocess
import sys
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import yaml
from click.testing import CliRunner
from kedro.framework.project import configure_project

from taxasift.cli import run
from taxasift.simulation import simulate
from taxasift.workspace.creating import LOCAL_PARAMETERS, create_workspace
from tests.grids import without_timings

KEDRO = [sys.executable, "-m", "kedro"]
SMALL_GRID = {"selectors": ["none", "f_test"], "sizes": [15], "models": ["random_forest"]}
SMALL_SIMULATION = simulate(60, 120, effect=1.5, samples_per_subject=2)


def write_study(root, simulation, **parameters):
    """Save a simulation as the dataset `lakes`, with a numeric and a class target."""
    dataset = {
        "counts": "data/01_raw/counts.csv",
        "metadata": "data/01_raw/metadata.csv",
        "group": "subject",
        "targets": {"ph": {"column": "ph"}, "status": {"column": "status"}},
    }
    create_workspace(root, yaml.safe_dump({"datasets": {"lakes": dataset}} | parameters))
    table = simulation.table
    counts = pd.DataFrame(table.counts.astype(int).toarray(), table.samples, table.taxa)
    counts.to_csv(root / dataset["counts"])
    simulation.metadata.to_csv(root / dataset["metadata"])
    return Workspace(root)


def small_study(root):
    return write_study(
        root, SMALL_SIMULATION, grid=SMALL_GRID, validation={"folds": 3, "repeats": 1}
    )


@dataclass
class Workspace:
    root: Path

    def copy(self, root):
        return Workspace(shutil.copytree(self.root, root))

    def attempt(self, *arguments):
        """Run in this process, which spares each test the seconds of importing."""
        configure_project("taxasift")
        with chdir(self.root):
            return CliRunner().invoke(run, arguments, catch_exceptions=False)

    def run(self, *arguments):
        result = self.attempt(*arguments)
        assert result.exit_code == 0, result.output
        return result.output

    def refusal(self, *arguments):
        """The message of a run that must fail and leave the results as they were."""
        before = self.published()
        result = self.attempt(*arguments)
        assert result.exit_code == 1, result.output
        assert self.published() == before
        return result.output.partition("Error: ")[2]

    def start(self, *arguments, **options):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([*KEDRO, "run", *arguments], cwd=self.root, **output, **options)

    def edit(self, change):
        path = self.root / LOCAL_PARAMETERS
        parameters = yaml.safe_load(path.read_text("utf-8"))
        change(parameters)
        path.write_text(yaml.safe_dump(parameters), "utf-8")

    def table(self, name):
        return pd.read_csv(self.root / "data" / "08_reporting" / f"{name}.csv")

    def results(self):
        names = ("curation", "scores", "predictions", "summary", "taxa")
        return {name: without_timings(self.table(name)).to_csv() for name in names}

    def published(self):
        files = (self.root / "data" / "08_reporting").rglob("*")
        return {path: path.read_bytes() for path in files if path.is_file()}

    def versions(self, dataset):
        """The version folders of a dataset such as "lakes/ph/trials", oldest first."""
        return sorted(self.root.glob(f"data/*/{dataset}/2*"))
