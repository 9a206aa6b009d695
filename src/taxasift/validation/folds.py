"""Seeded folds that keep groups whole and classes balanced, for outer and inner validation."""

import numpy as np

from taxasift.validation.split import Split

INNER_FOLDS = 3


def assign_folds(
    n_folds: int, units: np.ndarray, labels: np.ndarray | None, seed: int
) -> np.ndarray:
    """Give each sample a fold, so that no unit is divided and no fold is empty.

    Units are dealt, largest first and otherwise in random order, to the fold that holds least
    of their classes. scikit-learn's grouped splitters can leave a fold empty, and refuse
    classes with fewer samples than folds, both of which inner folds meet routinely.
    """
    unit_of = np.unique(units, return_inverse=True)[1]
    class_of = np.zeros_like(unit_of) if labels is None else np.unique(labels, False, True)[1]
    sizes = np.zeros((unit_of.max() + 1, class_of.max() + 1))
    np.add.at(sizes, (unit_of, class_of), 1)
    shares = sizes / sizes.sum(axis=0)
    rng = np.random.default_rng(seed)
    # The jitter lets units of unlike sizes meet different partners in each repeat.
    priority = shares.max(axis=1) * rng.uniform(0.5, 1.0, len(sizes))

    held = np.zeros((n_folds, sizes.shape[1]))
    n_held = np.zeros(n_folds)
    fold_of = np.empty(len(sizes), dtype=np.intp)
    for unit in np.argsort(-priority):
        fold = np.lexsort((n_held, (held @ shares[unit]).round(12)))[0]
        held[fold] += shares[unit]
        n_held[fold] += sizes[unit].sum()
        fold_of[unit] = fold
    return fold_of[unit_of]


def k_fold(
    y: np.ndarray, groups: np.ndarray | None, *, n_folds: int, stratify: bool, seed: int
) -> list[Split]:
    """Train and test rows of up to `n_folds` folds; none where there is only one group."""
    units = np.arange(len(y)) if groups is None else np.asarray(groups)
    n_folds = min(n_folds, len(np.unique(units)))
    if n_folds < 2:
        return []
    folds = assign_folds(n_folds, units, y if stratify else None, seed)
    return [Split(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(n_folds)]
