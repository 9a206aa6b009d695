"""How far a selector agrees with itself across folds, and with the other selectors."""

from itertools import combinations

import numpy as np
import pandas as pd

from taxasift.evaluation.stability import nogueira, overlap
from taxasift.grid.selections import Selections

# A sweep has a selector per size; beyond this many, only those of one size are compared.
_MOST_UNRESTRICTED = 20


def measure_agreement(selections: Selections) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`transform, selector, stability` and `transform, first, second, overlap`."""
    n_available = selections.fits.groupby("transform")["n_available"].max()
    by_part = selections.choices()
    code = {name: at for at, name in enumerate(selections.features["feature"].unique())}
    chosen = {
        names: [
            np.array([code[name] for name in part[names].features or []], dtype=int)
            for part in by_part
        ]
        for names, choice in by_part[0].items()
        if choice.features is not None
    }
    stability = []
    for (transform, selector), folds in chosen.items():
        n_features = max(n_available[transform], len(np.unique(np.concatenate(folds))))
        stability.append((transform, selector, nogueira(folds, n_features)))

    overlaps = []
    for first, second in combinations(chosen, 2):
        same_size = first[1].partition("@")[2] == second[1].partition("@")[2]
        if first[0] == second[0] and (same_size or len(chosen) <= _MOST_UNRESTRICTED):
            by_fold = np.nan_to_num(list(map(overlap, chosen[first], chosen[second])))
            overlaps.append((first[0], first[1], second[1], by_fold.mean()))
    return (
        pd.DataFrame(stability, columns=["transform", "selector", "stability"]),
        pd.DataFrame(overlaps, columns=["transform", "first", "second", "overlap"]),
    )
