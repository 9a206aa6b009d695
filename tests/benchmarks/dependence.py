"""What the search for dependence finds, misses and costs.

python -m tests.benchmarks.dependence [STUDIES_PER_ROW] [PART OF A ROW'S NAME ...]
"""

import sys
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from taxasift.curation import curate
from taxasift.errors import InputError
from taxasift.spec.targets import Curation
from tests.benchmarks.calibration import judge_case
from tests.benchmarks.timing import print_header, print_row
from tests.curation.communities import community_of
from tests.curation.designs import DEPENDENT, INDEPENDENT, drawn, offered, response
from tests.inference.designs import noise, sequenced
from tests.published_studies import STUDIES, load_community, rules_of
from tests.real_data import DATA


def outcome(case, seed):
    """A user who is stopped writes the line, unless it is one that overrules the stop."""
    what, message = response(case)
    row = {"stops": what == "stops", "acts": what == "acts"}
    if what == "stops":
        if (line := offered(message)) == {"group": "none"}:
            return row | {"false claim": False, "false taxa": 0.0}
        case = replace(case, settings=case.settings | line)
    judged = judge_case(case, seed)
    return row | {
        "stops again": judged["stopped"],
        "false claim": judged["claims"] and not case.effects,
        "false taxa": judged.get("false", 0) / max(judged.get("confirmed", 0), 1),
    }


def simulated(n_studies, chosen):
    columns = ["stops", "acts", "stops again", "false claim", "false taxa"]
    print_header("dependent design", *columns)
    for name in chosen(DEPENDENT):
        rows = pd.DataFrame(outcome(drawn(name, seed), seed) for seed in range(n_studies))
        print_row(name, *rows.astype(float).fillna(0).mean().reindex(columns).round(3))
    print_header("independent design", "stops", "acts")
    for name in chosen(INDEPENDENT):
        found = pd.Series(response(drawn(name, seed))[0] for seed in range(n_studies))
        print_row(name, (found == "stops").mean(), (found == "acts").mean())


def published(chosen):
    print_header("published target", "group", "stop or doubt")
    for name in chosen(
        f"{each}.{target}" for each in STUDIES for target in STUDIES[each]["targets"]
    ):
        dataset, target = name.split(".")
        rules = rules_of(dataset, target)
        for group in (rules["group"], None):
            settings = Curation(dataset=dataset, name=target, target=rules | {"group": group})
            try:
                said = " ".join(curate(load_community(dataset), settings)[0].design.doubts)
            except InputError as error:
                said = f"Stop: {error}"
            print_row(name, group or "unset", said)


def cost(n_samples, n_columns):
    """Curation of a study with sites, whose columns all come from the site or are idle."""
    rng = np.random.default_rng(0)
    site = rng.integers(n_samples // 20, size=n_samples)
    counts = sequenced(rng, noise(rng, n_samples) + noise(rng, n_samples // 20)[site])
    columns = {
        f"x{k}": rng.integers(10 ** (1 + k % 5), size=n_samples)[site if k % 2 else slice(None)]
        for k in range(n_columns)
    }
    community = community_of(counts, y=rng.normal(size=n_samples)[site], **columns)
    settings = Curation(dataset="d", name="y", target={"column": "y", "group": "none"})
    start = time.process_time()
    curate(community, settings)
    seconds = time.process_time() - start
    tracemalloc.start()
    curate(community, settings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak // 10**6


def main(n_studies=100, *wanted):
    def chosen(names):
        return [name for name in names if any(part in name for part in wanted or [""])]

    with threadpool_limits(1):
        simulated(int(n_studies), chosen)
        if (DATA / "SOURCES.json").exists():
            published(chosen)
        if chosen(["cost"]):
            print_header("samples", "columns", "CPU seconds", "peak MB")
            for size in ((200, 20), (1000, 300), (100_000, 300)):
                print_row(*size, *cost(*size))


if __name__ == "__main__":
    main(*sys.argv[1:])
