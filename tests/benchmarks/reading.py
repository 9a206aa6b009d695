"""Time and peak memory of reading large text tables, beside pandas.read_csv.

Each reading runs in a fresh process, so that its peak memory is its own. Needs a Unix.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from taxasift.io.reading import read_community
from taxasift.spec.sources import Sources
from tests.benchmarks.timing import print_header, print_row
from tests.published_studies import sources_of
from tests.real_data import DATA

# Seconds. pandas needs many minutes for a table with 315,733 columns.
PATIENCE = 30
# Samples, taxa, the share of cells that are not zero, and whether they are whole reads.
TABLES = [(232, 315_733, 0.05, True), (1_000, 5_000, 0.7, True), (1_000, 5_000, 0.3, False)]


def write_table(path, n_samples, n_taxa, density, whole, samples_in_rows):
    rng = np.random.default_rng(0)
    samples = [f"S{number}" for number in range(n_samples)]
    taxa = [f"OTU_{number}" for number in range(n_taxa)]
    rows, columns = (samples, taxa) if samples_in_rows else (taxa, samples)
    with path.open("w", encoding="utf-8") as file:
        print("", *columns, sep="\t", file=file)
        for name in rows:
            cells = ["0"] * len(columns)
            filled = np.flatnonzero(rng.random(len(columns)) < density)
            values = rng.lognormal(2, 2, len(filled))
            values = np.ceil(values).astype(int) if whole else values.round(6)
            for at, value in zip(filled.tolist(), values.tolist(), strict=True):
                cells[at] = str(value)
            file.write("\t".join([name, *cells]) + "\n")


def with_taxasift(sources):
    return read_community(sources, DATA).table.counts.sum()


def with_pandas(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def _measure(read, source):
    start = time.process_time()
    result = read(source)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    total = result.to_numpy().sum() if isinstance(result, pd.DataFrame) else result
    return seconds, peak // (2**20 if sys.platform == "darwin" else 2**10), total


def measure(read, source):
    """CPU seconds, peak megabytes and the sum of the counts, from the quickest of three runs."""
    return min(_in_fresh_process(read, source) for _ in range(3))


def _in_fresh_process(read, source):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply_async(_measure, (read, source)).get(PATIENCE)


def compare_with_pandas(folder):
    print_header("Table", "Samples in", "Seconds", "MB", "pandas seconds", "pandas MB", "Speed-up")
    for n_samples, n_taxa, density, whole in TABLES:
        for layout in ("columns", "rows"):
            path = folder / "table.tsv"
            write_table(path, n_samples, n_taxa, density, whole, layout == "rows")
            seconds, peak, total = measure(with_taxasift, Sources(counts=path))
            kind = "reads" if whole else "decimals"
            name = f"{n_samples:,} x {n_taxa:,}, {1 - density:.0%} zeros, {kind}"
            try:
                their_seconds, their_peak, their_total = measure(with_pandas, path)
            except multiprocessing.TimeoutError:
                print_row(name, layout, seconds, peak, f"stopped after {PATIENCE}", "", "")
                continue
            assert np.isclose(total, their_total, rtol=1e-9)
            speed_up = their_seconds / seconds
            print_row(name, layout, seconds, peak, their_seconds, their_peak, speed_up)


def time_real_data():
    print_header("Dataset, with its metadata and taxonomy", "Seconds", "MB")
    for name in ("atl_ocean_transect", "bog_lakes", "tara_oceans", "zeller_crc_16s", "mlrepo_hmp"):
        print_row(name, *measure(with_taxasift, sources_of(name))[:2])
    print(f"\nAs a dense table of floats, mlrepo_hmp alone is {6205 * 9383 * 8 // 2**20} MB.")


def main():
    if (DATA / "SOURCES.json").exists():
        time_real_data()
    with tempfile.TemporaryDirectory() as folder:
        compare_with_pandas(Path(folder))


if __name__ == "__main__":
    main()
