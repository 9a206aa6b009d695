"""Memory of every selector on a very wide table, and how its time grows with the table.

python -m tests.benchmarks.selector_scaling [SELECTOR ...]
"""

import multiprocessing
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import psutil

from taxasift.selectors import SELECTORS
from taxasift.simulation import simulate
from tests.benchmarks.timing import one_core_seconds, print_header, print_row
from tests.published_studies import load_pair

MOST_GIGABYTES = 2
BASE_SAMPLES, BASE_TAXA = 200, 3000


def fit_seconds(name, X, y, task):
    fit = SELECTORS[name](task=task).fit
    # Compile before timing.
    fit(X[:, :200], y)
    return one_core_seconds(partial(fit, X, y), budget=0.5)[0]


def seconds_and_peak(*arguments):
    """Run in a fresh process, whose resident memory is sampled every two milliseconds."""
    process, done, sizes = psutil.Process(), threading.Event(), []

    def watch():
        while not done.wait(0.002):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    seconds = fit_seconds(*arguments)
    done.set()
    return seconds, max(sizes) / 1e9


def wide_table(names):
    pair = load_pair("amazon_houses", "village")
    X = pair.table.counts
    print_header("Selector", "Task", "Shape", "Seconds", "Peak GB of the process", "Target")
    fresh = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        for name in names:
            # Selectors for numbers alone take the villages' numbers.
            task = SELECTORS[name].tasks[-1]
            seconds, peak = pool.submit(seconds_and_peak, name, X, pair.y, task).result()
            verdict = f"{MOST_GIGABYTES} GB: {'met' if peak <= MOST_GIGABYTES else 'MISSED'}"
            print_row(name, task, "{:,} x {:,}".format(*X.shape), seconds, peak, verdict)


def growth(names):
    # Reads grow with the taxa, so that the share of zeros stays about the same.
    communities = [
        simulate(BASE_SAMPLES * more_samples, BASE_TAXA * more_taxa, depth=depth)
        for more_samples, more_taxa, depth in [(1, 1, 2000), (10, 1, 2000), (1, 10, 70_000)]
    ]
    print_header(
        "Selector", "Task", f"{BASE_SAMPLES} x {BASE_TAXA:,}, s", "10x samples", "10x taxa"
    )
    sizes = [community.table.counts.nnz for community in communities]
    print_row("(non-zero values)", "", "", *(f"{size / sizes[0]:.1f}x" for size in sizes[1:]))
    for name in names:
        for task in SELECTORS[name].tasks:
            pairs = [community.pair(task) for community in communities]
            base, *larger = (fit_seconds(name, pair.table.counts, pair.y, task) for pair in pairs)
            print_row(name, task, base, *(f"{seconds / base:.1f}x" for seconds in larger))


def main():
    names = sys.argv[1:] or list(SELECTORS)
    wide_table(names)
    growth(names)


if __name__ == "__main__":
    main()
