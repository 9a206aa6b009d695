"""Side-by-side timing, shared by the benchmark scripts."""

import time

from threadpoolctl import threadpool_limits


def one_core_seconds(work, budget=2.0):
    """The least CPU time of as many calls as fit the budget, and the last call's result."""
    times = []
    with threadpool_limits(1):
        while sum(times) < budget and len(times) < 7:
            start = time.process_time()
            result = work()
            times.append(time.process_time() - start)
    return min(times), result


def print_row(*cells):
    """Print one row of a Markdown table as soon as it is measured."""
    texts = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("| " + " | ".join(texts) + " |", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print("|" + "---|" * len(names))
