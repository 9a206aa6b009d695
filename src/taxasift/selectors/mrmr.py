"""Minimum redundancy, maximum relevance."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from taxasift.estimators.constraints import COUNT
from taxasift.selectors.base import Ranking, TaxonSelector, Training
from taxasift.selectors.f_test import f_statistics

LEAST_REDUNDANCY = 0.001
_COPY_CORRELATION = 1 - 1e-9


class MRMR(TaxonSelector):
    """Pick taxa one by one, each with the highest F over its mean |r| with those picked before.

    A copy of a picked taxon (|r| = 1) is never picked. `scores_` holds each taxon's F, and
    `order_` the picks.

    Examples
    --------
    >>> X = [[1, 2, 0], [2, 4, 1], [3, 6, 0], [5, 10, 2]]
    >>> MRMR(n_features=2).fit(X, [0.1, 0.2, 0.3, 0.4]).get_support()
    array([ True, False,  True])
    """

    valid_settings: ClassVar[dict[str, Any]] = {
        **TaxonSelector.valid_settings,
        "n_features": [COUNT],
    }

    def _rank(self, training: Training) -> Ranking:
        relevance = f_statistics(training)
        correlations_with = _Correlations(training)
        redundancy = np.zeros(len(relevance))
        eligible = relevance.copy()
        quotients = relevance
        picks: list[int] = []
        while len(picks) != self.n_features and (best := quotients.max()) >= 0:
            # Of taxa that tie but for rounding error, the first is taken.
            picks.append(int(np.argmax(quotients >= best * (1 - 1e-9))))
            overlap = correlations_with(picks[-1])
            eligible[overlap > _COPY_CORRELATION] = eligible[picks[-1]] = -1
            redundancy += np.maximum(overlap, LEAST_REDUNDANCY, out=overlap)
            quotients = eligible / redundancy
        return Ranking(relevance, np.array(picks, dtype=np.intp))


class _Correlations:
    """The absolute correlations of all columns with one of them."""

    def __init__(self, training: Training) -> None:
        self.X, self.means = training.X, training.means
        self.scales = 1 / np.sqrt(training.squares)
        self.by_column = self.X.tocsc() if sparse.issparse(self.X) else None

    def __call__(self, column: int) -> np.ndarray:
        if self.by_column is None:
            centred = self.X[:, column] - self.means[column]
            products = centred @ self.X - centred.sum() * self.means
        else:
            # Only the samples that hold this taxon add to its products.
            held = slice(*self.by_column.indptr[column : column + 2])
            values = self.by_column.data[held]
            products = self.X[self.by_column.indices[held]].T @ values
            products -= values.sum() * self.means
        products *= self.scales
        products *= self.scales[column]
        return np.abs(products, out=products)
