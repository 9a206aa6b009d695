"""A pair's samples as small dense arrays, which every question about dependence is put to."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import linalg, sparse, stats

from taxasift.data.pair import Pair
from taxasift.data.table import CountTable
from taxasift.matrices.kernels import view_of
from taxasift.validation.units import renumbered, unit_means

_WIDTH = 512
_ROWS_AT_ONCE = 5000
_MOST_CODES = 30
_MOST_LEVELS = 200


@dataclass(frozen=True)
class Samples:
    """Arrays with one row for each sample.

    Attributes
    ----------
    profiles : ndarray
        Log abundances, whose distances are those of the whole table.
    outcome : ndarray
        The target as one column, or one indicator for each class.
    target_terms, covariate_terms : ndarray
        Columns that span what the target, and the covariates, can explain.
    groups : ndarray of int
        What the splits already keep whole.
    """

    profiles: np.ndarray
    outcome: np.ndarray
    target_terms: np.ndarray
    covariate_terms: np.ndarray
    groups: np.ndarray

    @classmethod
    def of(cls, pair: Pair) -> Self:
        if pair.classes:
            outcome = terms = _indicators(pair.y)
        else:
            outcome = stats.zscore(pair.y.astype(float))[:, None]
            # A curve through every distinct value would explain the sites that they stand for.
            n_bends = int(np.clip(len(np.unique(pair.y)) - 3, 0, 2))
            terms = np.hstack([outcome, powers_of_ranks(pair.y, n_bends)])
        covariates = covariate_terms(pair.design.covariates, len(pair.y))
        return cls(_profiles(pair.table), outcome, terms, covariates, pair.design.units())

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def has_classes(self) -> bool:
        return self.outcome.shape[1] > 1

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(values[rows] for values in vars(self).values()))

    def pooled(self, cells: np.ndarray) -> Self:
        """The mean of each cell, for cells that are numbered from 0."""
        *arrays, groups = vars(self).values()
        means = [level_means(values, cells) for values in arrays]
        return type(self)(*means, groups[np.unique(cells, return_index=True)[1]])  # type: ignore[call-arg]


def _profiles(table: CountTable) -> np.ndarray:
    """Wide tables are folded with random signs, which keeps distances to within a few percent."""
    n_samples, n_taxa = table.counts.shape
    signs = np.random.default_rng(0).choice([-1.0, 1.0], n_taxa)
    columns = np.empty(n_taxa, dtype=int)
    # The commonest taxa get a column each.
    columns[np.argsort(-np.bincount(table.counts.indices, minlength=n_taxa), kind="stable")] = (
        np.arange(n_taxa) % _WIDTH
    )
    folding = sparse.csr_array((signs, (np.arange(n_taxa), columns)))
    profiles = np.empty((n_samples, folding.shape[1]), dtype=np.float32)
    for start in range(0, n_samples, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        profiles[rows] = (
            view_of(table.counts[rows], table.totals[rows], "log") @ folding
        ).toarray()
    profiles -= profiles.mean(axis=0, dtype=float)
    return profiles


def covariate_terms(covariates: pd.DataFrame, n_samples: int) -> np.ndarray:
    terms = [np.ones((n_samples, 1))]
    for _, values in covariates.items():
        if not pd.api.types.is_numeric_dtype(values):
            terms.append(_indicators(values.to_numpy(str)))
            continue
        numbers = values.fillna(values.min()).fillna(0).to_numpy(float)
        are_codes = (numbers % 1 == 0).all() and values.nunique() <= min(_MOST_CODES, n_samples / 5)
        terms.append(_indicators(numbers) if are_codes else powers_of_ranks(numbers, 1))
    return np.hstack(terms)


def _indicators(labels: np.ndarray) -> np.ndarray:
    codes = numbered(labels)
    commonest = np.argsort(-np.bincount(codes), kind="stable")[:_MOST_LEVELS]
    return (codes[:, None] == commonest).astype(np.float32)


def powers_of_ranks(values: np.ndarray, degree: int) -> np.ndarray:
    ranks = 2 * stats.rankdata(values) / (len(values) + 1) - 1
    return ranks[:, None] ** np.arange(1, degree + 1)


def numbered(*labels: np.ndarray) -> np.ndarray:
    """Number from 0 the distinct values of one array, or their combinations in several."""
    codes = renumbered(labels[0])
    if len(labels) == 1:
        return codes
    return numbered(codes * len(codes) + numbered(*labels[1:]))


def effective_levels(levels: np.ndarray) -> float:
    """The number of levels, counted as if all were of one size."""
    return float(len(levels) ** 2 / np.square(np.bincount(levels)).sum())


def level_means(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The mean of the rows of each level, for levels that are numbered from 0."""
    return unit_means(levels) @ values


def span_of(*terms: np.ndarray) -> np.ndarray:
    """Orthonormal columns with the same span."""
    return linalg.orth(np.hstack(terms).astype(float), rcond=1e-6)


def unit_rows(values: np.ndarray) -> np.ndarray:
    """Rows of length 1, so that neither an odd sample nor an even class passes for structure."""
    return values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-4)


def dimensions(values: np.ndarray) -> float:
    """How many independent columns the centred `values` are worth, judged by 200 rows."""
    rows = values[:: len(values) // 200 + 1]
    products = rows @ rows.T
    lengths = np.diag(products)
    overlap = (np.square(products).sum() - lengths @ lengths) / max(len(rows) * (len(rows) - 1), 1)
    return float(np.clip(lengths.mean() ** 2 / max(overlap, 1e-30), 1, values.shape[1]))
