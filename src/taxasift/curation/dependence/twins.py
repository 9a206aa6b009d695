"""Columns that part the samples exactly as the target does.

One cage for each class looks like a second name for the target, and no test can tell them apart.
But a cage shifts nearly every taxon and leaves no overlap, while a disease seldom does either.
"""

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import euclidean_distances

from taxasift.curation.dependence.samples import Samples, level_means
from taxasift.data.pair import Pair
from taxasift.matrices.kernels import view_of
from taxasift.validation.units import deviations

_N_TAXA = 150
# The share of a typical taxon's variance that lies between the classes.
_LEAST_SHARE = 0.05
_MOST_OVERLAP = 0.02


def twins(metadata: pd.DataFrame, pair: Pair) -> list[str]:
    if not pair.classes:
        return []
    classes = pd.factorize(pair.y)[0]
    return [
        str(name)
        for name, values in metadata.items()
        if values.all() and np.array_equal(pd.factorize(values)[0], classes)
    ]


def differ_throughout(pair: Pair, samples: Samples) -> bool:
    """Whether the classes lie wholly apart, and differ in most of the common taxa."""
    classes, counts = pd.factorize(pair.y)[0], pair.table.counts
    sizes = np.bincount(classes)
    distances = euclidean_distances(samples.profiles, level_means(samples.profiles, classes))
    # As if the sample had been left out of its own class's mean.
    distances[np.arange(len(classes)), classes] *= (sizes / np.maximum(sizes - 1, 1))[classes]
    if (distances.argmin(axis=1) != classes).mean() > _MOST_OVERLAP:
        return False
    common = np.argsort(-np.bincount(counts.indices), kind="stable")[:_N_TAXA]
    logs = view_of(counts[:, common], pair.table.totals, "log").toarray()
    logs -= logs.mean(axis=0)
    # A bloom lowers the shares of all other taxa alike.
    logs -= np.median(logs, axis=1, keepdims=True)
    within = deviations(logs, classes).var(axis=0, ddof=len(sizes))
    return bool(np.median(1 - within / (logs.var(axis=0, ddof=1) + 1e-12)) >= _LEAST_SHARE)
