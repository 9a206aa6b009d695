"""Classes cut from a numeric target. Each name states its own edges, so they can be read back."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

_NAME = re.compile(r"below (\S+)|(\S+) to below (\S+)|(\S+) or more")


def bin_names(numbers: pd.Series, bins: int | list[float]) -> list[str]:
    """The classes, lowest first: between the given edges, or of about equal size."""
    edges = bins if isinstance(bins, list) else _quantile_edges(numbers.dropna().to_numpy(), bins)
    texts = [repr(float(edge)).removesuffix(".0") for edge in edges]
    if not texts:
        return []
    between = [f"{low} to below {high}" for low, high in pairwise(texts)]
    return [f"below {texts[0]}", *between, f"{texts[-1]} or more"]


def _quantile_edges(numbers: np.ndarray, n_bins: int) -> list[float]:
    """Edges at observed values, so that ties stay together and no class is empty."""
    distinct, counts = np.unique(numbers, return_counts=True)
    if len(distinct) < 2:
        return []
    share_below = counts.cumsum()[:-1] / len(numbers)
    wanted = np.arange(1, min(n_bins, len(numbers))) / min(n_bins, len(numbers))
    return sorted({distinct[1:][np.abs(share_below - share).argmin()] for share in wanted})


def binned(numbers: pd.Series, names: list[str]) -> pd.Series:
    """Each number's class among `names`, or ""."""
    labels = pd.Series("", numbers.index, dtype=object, name=numbers.name)
    for name in names:
        if edges := _NAME.fullmatch(name):
            low, high = float(edges[2] or edges[4] or "-inf"), float(edges[1] or edges[3] or "inf")
            labels[(low <= numbers) & (numbers < high)] = name
    return labels
