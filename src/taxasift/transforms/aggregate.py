"""Summing taxa up to a taxonomic rank."""

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.errors import InputError, suggest
from taxasift.matrices.entries import Matrix
from taxasift.transforms.base import TableTransform
from taxasift.transforms.pools import input_taxonomy

UNASSIGNED = "unassigned"


class Aggregate(TableTransform):
    """Sum the taxa that share a lineage down to `rank`. Outputs are named by that lineage.

    Namesakes under different parents stay apart, and taxa that are unassigned at `rank` are
    pooled under their nearest assigned parent, so that no read is lost.

    Parameters
    ----------
    rank : str
        A column of `taxonomy`, in any letter case.
    taxonomy : DataFrame
        One column per rank, broadest first, and one row per input column. Where the input has
        column names and the index holds them all, rows are matched by name.
    """

    keeps_counts = True
    valid_settings: ClassVar[dict[str, Any]] = {
        "rank": [str],
        "taxonomy": [pd.DataFrame, None],
    }

    def __init__(self, rank: str = "genus", *, taxonomy: pd.DataFrame | None = None) -> None:
        self.rank = rank
        self.taxonomy = taxonomy

    def ranks_kept(self, ranks: Iterable[str]) -> list[str]:
        """The ranks down to ours."""
        ranks = list(ranks)
        if not ranks:
            raise InputError(f"aggregate to {self.rank!r} needs a taxonomy, but none is given.")
        for position, rank in enumerate(ranks):
            if str(rank).lower() == self.rank.strip().lower():
                return ranks[: position + 1]
        raise InputError(
            f"aggregate: the taxonomy has no rank {self.rank!r}. {suggest(self.rank, ranks)}"
        )

    def _learn(self, X: sparse.csr_array, totals: np.ndarray) -> None:
        taxonomy = pd.DataFrame() if self.taxonomy is None else self.taxonomy
        ranks = self.ranks_kept(taxonomy.columns)
        lineages = input_taxonomy(self, taxonomy[ranks]).astype("string").fillna("")
        grouped = lineages.replace(UNASSIGNED, "").groupby(ranks)
        self.output_of_ = grouped.ngroup().to_numpy()
        self.lineages_ = grouped.size().index.to_frame(index=False)

    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        n_taxa = X.shape[1]
        membership = sparse.csr_array(
            (
                np.ones(n_taxa),
                self.output_of_.astype(np.int32),
                np.arange(n_taxa + 1, dtype=np.int32),
            )
        )
        return (X @ membership).sorted_indices()

    def _names_after(self, names: np.ndarray) -> np.ndarray:
        lineages = self.lineages_.to_numpy()
        names_out = ["; ".join(name or UNASSIGNED for name in lineage) for lineage in lineages]
        return np.array(names_out, dtype=object)

    def taxonomy_after(self, taxonomy: pd.DataFrame) -> pd.DataFrame:
        return self.lineages_.set_axis(self._names_after(taxonomy.index))
