"""Setting a table of new samples against the one that a model was trained on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.curation.filters import LEAST_SHARE_OF_DEPTH
from taxasift.data.table import CountTable
from taxasift.errors import InputError, quote_some
from taxasift.matrices.kernels import view_of
from taxasift.storage.digests import digest

_LEAST_KNOWN_SHARE = 0.05
# A sample that keeps its ID when it is processed anew still shares this much with its old self.
_SAME_SAMPLE_OVERLAP = 0.9


@dataclass(frozen=True)
class Aligned:
    """New samples over the taxa of the `trained` table.

    Attributes
    ----------
    totals : ndarray
        Reads of known taxa only, so that further taxa cannot shift a prediction.
    known_share : ndarray
        Those reads, as a share of each sample's.
    covered_share : float
        The share of the training reads whose taxa the new table lists.
    """

    trained: CountTable
    table: CountTable
    counts: sparse.csr_array
    totals: np.ndarray
    known_share: np.ndarray
    covered_share: float

    @classmethod
    def of(cls, table: CountTable, trained: CountTable) -> Self:
        """Match taxa by name, and refuse a table that has next to nothing in common."""
        known, cells = known_taxa(trained), table.counts.tocoo()
        positions = known.get_indexer(table.taxa)
        column = positions[cells.col]
        entries = (cells.data[column >= 0], (cells.row[column >= 0], column[column >= 0]))
        counts = sparse.csr_array(entries, shape=(len(table.samples), len(known)))
        totals = counts.sum(axis=1)
        share = totals / np.maximum(table.totals, np.finfo(float).tiny)
        if not share.any() or np.median(share[table.totals > 0]) < _LEAST_KNOWN_SHARE:
            raise InputError(
                f"the model knows only {np.median(share):.1%} of the reads of a typical new "
                f"sample. Its taxa are named like {quote_some(trained.taxa, 2)}, the new ones "
                f"like {quote_some(table.taxa, 2)}. Process both tables in the same way."
            )
        covered = _covered_share(trained, positions)
        return cls(trained, table, counts[:, : len(trained.taxa)], totals, share, covered)

    def has_enough_reads(self) -> np.ndarray:
        """By curation's default rule, but never asking for more than a training sample had."""
        if self.trained.scale != "reads" or self.table.scale != "reads":
            return self.totals > 0
        depths = self.trained.totals
        return self.totals >= min(LEAST_SHARE_OF_DEPTH * np.median(depths), depths.min())

    def was_trained_on(self) -> np.ndarray:
        """Judged by content, since IDs such as S1 recur between cohorts."""
        old, new = _proportions(self.trained.counts), _proportions(self.counts)
        seen = set(_row_digests(old))
        is_old = np.array([row in seen for row in _row_digests(new)])
        namesake = self.trained.samples.get_indexer(self.table.samples)
        rows = np.flatnonzero(namesake >= 0)
        is_old[rows] |= new[rows].minimum(old[namesake[rows]]).sum(axis=1) > _SAME_SAMPLE_OVERLAP
        return is_old


def known_taxa(trained: CountTable) -> pd.Index:
    return pd.Index([*trained.taxa.tolist(), *trained.constant_taxa], dtype=object)


def _covered_share(trained: CountTable, positions: np.ndarray) -> float:
    """A table may list only the taxa of one sample, so training samples set the least allowed."""
    weights = trained.counts.sum(axis=0) / trained.counts.sum()
    covered = weights[positions[(positions >= 0) & (positions < len(weights))]].sum()
    if covered < min(np.quantile((trained.counts > 0) @ weights, 0.05) / 4, _LEAST_KNOWN_SHARE):
        missing = np.setdiff1d(np.argsort(-weights), positions, assume_unique=True)
        raise InputError(
            f"the taxa of the new table hold only {covered:.1%} of the training reads. It lacks "
            f"{quote_some(trained.taxa[missing], 3)} Give the whole table, unfiltered."
        )
    return float(covered)


def _proportions(counts: sparse.csr_array) -> sparse.csr_array:
    return view_of(counts, counts.sum(axis=1), "relative").sorted_indices()


def _row_digests(shares: sparse.csr_array) -> list[str]:
    parts = (shares.indices, shares.data.astype(np.float32))
    rows = zip(*(np.split(part, shares.indptr[1:-1]) for part in parts), strict=True)
    return [digest(*row) for row in rows]
