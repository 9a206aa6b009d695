"""The share of a default run on one real pair that reporting takes.

Run with `python -m tests.benchmarks.reporting [DATASET.TARGET ...]`. Each pair gets a first run in
a new workspace and process, so importing the plotting libraries counts as reporting.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import yaml
from kedro.framework.hooks import hook_impl

from tests.benchmarks.timing import print_header, print_row
from tests.real_data import DATA

PAIRS = ["bog_lakes.temperature", "hill_burns_pd.status", "boso_fish.site", "tara_oceans.depth"]
REPORTING_NODES = ("collect", "draw", "compare", "publish")


class Stopwatch:
    """Sums the seconds of the reporting nodes, with their loading and saving."""

    def __init__(self):
        self.seconds, self.last = Counter(), None

    def lap(self, node):
        now = Counter(wall=time.perf_counter(), cpu=time.process_time())
        if self.last and node.name.rpartition(".")[2] in REPORTING_NODES:
            self.seconds += now - self.last
        self.last = now

    @hook_impl
    def after_dataset_saved(self, node):
        self.lap(node)


def timed_run():
    """Run the workspace in the current folder, and print the seconds as the last line."""
    from kedro.framework.project import settings
    from kedro.framework.session import KedroSession
    from kedro.framework.startup import bootstrap_project

    bootstrap_project(Path.cwd())
    stopwatch = Stopwatch()
    settings.set("HOOKS", (stopwatch, *settings.HOOKS))
    with KedroSession.create() as session:
        session.run()
    print(json.dumps(dict(stopwatch.seconds) | {"run_cpu": time.process_time()}))


def measure(name, root):
    from taxasift.workspace.creating import create_workspace
    from tests.published_studies import STUDIES

    dataset, target = name.split(".")
    block = STUDIES[dataset] | {"targets": {target: STUDIES[dataset]["targets"][target]}}
    create_workspace(root, yaml.safe_dump({"datasets": {dataset: block}}))
    code = (
        "import os; from tests.benchmarks.reporting import timed_run; "
        f"os.environ['TAXASIFT_DATA'] = {str(DATA)!r}; os.chdir({str(root)!r}); timed_run()"
    )
    start = time.perf_counter()
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    return json.loads(output.splitlines()[-1]) | {"run_wall": time.perf_counter() - start}


def main():
    print_header(
        "Pair", "Run, s", "Reporting, s", "Share", "Run, CPU s", "Reporting, CPU s", "Page, kB"
    )
    for name in sys.argv[1:] or PAIRS:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder) / "study"
            took = measure(name, root)
            size = (root / "data" / "08_reporting" / "report.html").stat().st_size // 1000
        share = f"{took['wall'] / took['run_wall']:.0%}"
        print_row(name, took["run_wall"], took["wall"], share, took["run_cpu"], took["cpu"], size)


if __name__ == "__main__":
    main()
