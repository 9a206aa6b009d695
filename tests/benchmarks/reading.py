"""Time and peak memory of reading large text tables, beside pandas.read_csv.

Each reading runs in a fresh process, so that its peak memory is its own, after a tiny table has
made both sides import what they need. Needs Linux.
"""

import multiprocessing
import re
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from taxasift.io.reading import read_community
from taxasift.spec.sources import Sources
from tests.benchmarks.timing import print_header, print_row

# Seconds. pandas needs many minutes for a table with 315,733 columns.
PATIENCE = 30
# Samples, taxa, the share of cells that are not zero, and whether they are whole reads.
TABLES = [
    (232, 315_733, 0.05, True),
    (500, 20_000, 0.05, True),
    (1_000, 5_000, 0.3, False),
    (1_000, 5_000, 0.7, True),
]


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
    return read_community(sources, Path()).table.counts.sum()


def with_pandas(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def _measure(read, source):
    with tempfile.TemporaryDirectory() as folder:
        write_table(tiny := Path(folder, "tiny.tsv"), 5, 5, 1, True, True)
        read(tiny if read is with_pandas else Sources(counts=tiny))
    start = time.process_time()
    result = read(source)
    seconds = time.process_time() - start
    # getrusage would give the peak of the parent process.
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 2**10
    total = result.to_numpy().sum() if isinstance(result, pd.DataFrame) else result
    return seconds, peak, total


def measure(read, source):
    """CPU seconds, peak megabytes and the sum of the counts, from the quickest of three runs."""
    return min(_in_fresh_process(read, source) for _ in range(3))


def _in_fresh_process(read, source, patience=PATIENCE):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply_async(_measure, (read, source)).get(patience)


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


def time_reports(folder):
    """Kraken reports of 50 genera with 5 species each, out of 2,000 genera."""
    print_header("Reports of 300 rows", "Seconds", "MB", "Milliseconds for each")
    rng = np.random.default_rng(0)
    for n_reports in (250, 2_000):
        (reports := folder / f"reports_{n_reports}").mkdir()
        total = 0
        for number in range(n_reports):
            lines = []
            for genus in np.sort(rng.choice(2_000, 50, replace=False)):
                reads = rng.integers(1, 5_000, 5)
                total += reads.sum()
                lines.append(f"1.0\t{reads.sum()}\t0\tG\t{genus}\t  Genus{genus}\n")
                lines += [
                    f"0.2\t{n}\t{n}\tS\t{genus}000{at}\t    Genus{genus} species{at}\n"
                    for at, n in enumerate(reads)
                ]
            (reports / f"S{number}.kreport").write_text("".join(lines))
        seconds, peak, found = _in_fresh_process(with_taxasift, Sources(counts=reports), None)
        assert found == total
        print_row(n_reports, seconds, peak, 1000 * seconds / n_reports)


def time_tree(folder):
    n_tips = 200_000
    ladder = "(" * (n_tips - 1) + "OTU_0:1" + "".join(f",OTU_{n}:1):1" for n in range(1, n_tips))
    (tree := folder / "tree.nwk").write_text(ladder + ";")
    write_table(table := folder / "small.tsv", 50, 500, 0.3, True, False)
    print_header("Tree", "Seconds", "MB")
    seconds, peak, _ = measure(with_taxasift, Sources(counts=table, tree=tree))
    print_row(f"A ladder of {n_tips:,} tips, of which 500 are used", seconds, peak)


def main():
    with tempfile.TemporaryDirectory() as folder:
        compare_with_pandas(Path(folder))
        time_reports(Path(folder))
        time_tree(Path(folder))


if __name__ == "__main__":
    main()
