"""Kill a run at twenty random moments, and compare what it resumes to with an undisturbed run."""

import random
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from taxasift.simulation import simulate
from tests.benchmarks.runs import timed_run
from tests.benchmarks.timing import print_header, print_row
from tests.workspaces import write_study


def main():
    with tempfile.TemporaryDirectory() as folder:
        simulation = simulate(80, 600, depth=2000, samples_per_subject=2)
        undisturbed = write_study(Path(folder) / "undisturbed", simulation)
        untouched = undisturbed.copy(Path(folder) / "untouched")
        seconds, start_up = timed_run(undisturbed)[0], timed_run(undisturbed)[0] / 2
        moments, n_kills, n_studies = random.Random(0), 0, 0
        while n_kills < 20:
            n_studies += 1
            disturbed = untouched.copy(Path(folder) / str(n_studies))
            while (process := disturbed.start()).poll() is None:
                with suppress(subprocess.TimeoutExpired):
                    output = process.communicate(
                        timeout=start_up + moments.uniform(0, seconds / 2)
                    )[0]
                    assert process.returncode == 0, output
                    break
                process.kill()
                process.communicate()
                n_kills += 1
            assert disturbed.results() == undisturbed.results()
    print_header("Kills", "Studies resumed to identical results")
    print_row(n_kills, n_studies)


if __name__ == "__main__":
    main()
