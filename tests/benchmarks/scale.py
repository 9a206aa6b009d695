"""Time and memory of the default grid on large tables, and its gain from a second worker.

Usage: python -m tests.benchmarks.scale [CASE ...]
"""

import sys
from contextlib import contextmanager
from functools import partial

import numpy as np
from biom import Table
from biom.util import biom_open
from scipy import sparse

from taxasift.simulation import simulate
from tests.benchmarks.runs import new_workspace, published_block, timed_run
from tests.benchmarks.timing import print_header, print_row


@contextmanager
def simulated(n_samples, n_taxa, depth):
    simulation = simulate(n_samples, n_taxa, depth=depth)
    table = simulation.table
    # A real table has no empty column, so each taxon that was never drawn gets one read.
    unseen = np.flatnonzero(table.counts.count_nonzero(axis=0) == 0)
    cells = (np.random.default_rng(0).integers(n_samples, size=len(unseen)), unseen)
    counts = table.counts + sparse.csr_array((np.ones(len(unseen)), cells), table.counts.shape)
    files = {"counts": "counts.biom", "metadata": "metadata.csv"}
    dataset = files | {"group": "none", "targets": {"ph": {"column": "ph"}}}
    with new_workspace({"datasets": {"simulated": dataset}}) as workspace:
        with biom_open(str(workspace.root / files["counts"]), "w") as file:
            biom = Table(sparse.csr_matrix(counts.T), table.taxa.tolist(), table.samples.tolist())
            biom.to_hdf5(file, "taxasift")
        simulation.metadata.to_csv(workspace.root / files["metadata"])
        yield workspace


def real(dataset, target):
    return new_workspace(published_block(dataset, target))


CASES = {
    "usual": partial(simulated, 300, 5000, 4000),
    "tenfold_samples": partial(simulated, 3000, 5000, 4000),
    "tenfold_taxa": partial(simulated, 300, 50_000, 125_000),
    "eu_lakes_shape": partial(simulated, 232, 315_733, 200_000),
    "ports_shape": partial(simulated, 601, 117_398, 30_000),
    "australia_shape": partial(simulated, 2620, 16_383, 10_000),
    "amazon_houses": partial(real, "amazon_houses", "village"),
    "mlrepo_hmp": partial(real, "mlrepo_hmp", "habitat"),
    "bog_lakes": partial(real, "bog_lakes", "temperature"),
}
WITH_ONE_WORKER_TOO = ("tenfold_taxa", "australia_shape", "bog_lakes")


def main(arguments=()):
    print_header("Table", "Samples x taxa", "Zeros", "Seconds", "Peak GB", "Gain over one worker")
    for name in arguments or CASES:
        with CASES[name]() as workspace:
            alone = workspace.copy(workspace.root / "alone")
            seconds, peak = timed_run(workspace, "--params", "compute.workers=2")
            gain = ""
            if name in WITH_ONE_WORKER_TOO:
                gain = f"{timed_run(alone, '--params', 'compute.workers=1')[0] / seconds:.2f}x"
            assert (workspace.table("scores")["status"] == "ok").all()
            n_samples, n_taxa = workspace.table("curation").loc[0, ["samples", "features"]]
            zeros = 1 - workspace.table("samples")["richness"].mean() / n_taxa
            print_row(name, f"{n_samples:,} x {n_taxa:,}", f"{zeros:.1%}", seconds, peak, gain)


if __name__ == "__main__":
    main(sys.argv[1:])
