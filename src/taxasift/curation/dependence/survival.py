"""Does the score survive when the samples that share a level are held out together?"""

from typing import NamedTuple

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from taxasift.curation.dependence.samples import Samples, effective_levels, level_means, numbered
from taxasift.matrices.kernels import rbf_kernel, typical_distance

MANY_LEVELS = 12
_FOLDS = 5
# Against a kernel whose diagonal is 1. The constant serves as an intercept.
_PENALTY, _CONSTANT = 0.3, 10.0
# A level with this share of a class cannot be held out, since the class would go with it.
_WHOLE_CLASS = 0.9


class Survival(NamedTuple):
    """Shares of the target's variance that a ridge explains.

    `between` is the part of `score` that comes from telling the levels apart, and `lost` is the
    part of that which goes when a sample's level is not in training.
    """

    score: float = 0.0
    between: float = 0.0
    lost: float = 0.0


class FoldedRidge:
    """A fixed kernel ridge on folds of whole groups, from which levels drop in closed form."""

    def __init__(self, samples: Samples) -> None:
        self.samples = samples
        distances = euclidean_distances(samples.profiles.astype(float), squared=True)
        kernel = rbf_kernel(distances, typical_distance(distances)) + _CONSTANT
        groups = numbered(samples.groups)
        fold_of = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % _FOLDS
        self.folds = []
        for fold in np.unique(fold_of) if groups.any() else []:
            train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
            inverse = np.linalg.inv(kernel[np.ix_(train, train)] + _PENALTY * np.eye(len(train)))
            self.folds.append((train, test, inverse, kernel[np.ix_(test, train)] @ inverse))

    def survival(self, levels: np.ndarray) -> Survival:
        outcome = self.samples.outcome.astype(float)
        # Each holds the errors of the ridge, then those of the training samples' mean.
        apart, together = np.zeros((2, 2, *outcome.shape))
        for train, test, inverse, hat in self.folds:
            known, weights = outcome[train], inverse @ outcome[train]
            apart[0, test] = outcome[test] - hat @ known
            apart[1, test] = outcome[test] - known.mean(axis=0)
            together[:, test] = apart[:, test]
            for level in np.intersect1d(levels[train], levels[test]):
                out, asked = levels[train] == level, levels[test] == level
                if not out.all():
                    change = np.linalg.solve(inverse[np.ix_(out, out)], weights[out])
                    together[0, test[asked]] += hat[np.ix_(asked, out)] @ change
                    together[1, test[asked]] = outcome[test[asked]] - known[~out].mean(axis=0)

        rows = class_shares(self.samples, levels)[levels] <= _WHOLE_CLASS
        total = np.square(apart[1, rows]).sum()
        if not total:
            return Survival()
        # Only the levels' mean errors count. Within a level, nothing is gained by recognising it.
        kept = numbered(levels[rows])
        ridge, mean, new_ridge, new_mean = (
            np.bincount(kept) @ np.square(level_means(errors[rows], kept)).sum(axis=1)
            for errors in (*apart, *together)
        )
        # A ridge can be far off on one of a few levels, which says nothing about the others.
        least = -0.25 if effective_levels(kept) >= MANY_LEVELS else 0
        surviving = mean * max(1 - new_ridge / max(new_mean, 1e-12), least)
        score = 1 - np.square(apart[0, rows]).sum() / total
        return Survival(score, (mean - ridge) / total, (mean - ridge - surviving) / total)


def class_shares(samples: Samples, levels: np.ndarray) -> np.ndarray:
    """For each level, the largest share that it holds of the samples of any class."""
    sizes = np.bincount(levels)
    if not samples.has_classes:
        return np.zeros(len(sizes))
    counts = level_means(samples.outcome, levels) * sizes[:, None]
    return (counts / np.maximum(counts.sum(axis=0), 1)).max(axis=1)
