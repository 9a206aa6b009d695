"""The one table type that travels from the readers to the report."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.types import Scale


@dataclass(frozen=True)
class CountTable:
    """Abundances of taxa in samples.

    Attributes
    ----------
    counts : csr_array of shape (n_samples, n_taxa)
        Non-negative float64 values, with sorted indices and no stored zeros.
    samples, taxa : Index of str
        Unique IDs. Readers sort both, so that the order in a file changes no result.
    taxonomy : DataFrame
        Indexed like `taxa`, with one text column per rank (lower-case names, broadest first)
        and "" where a rank is unassigned. It has no columns where no taxonomy is known.
    """

    counts: sparse.csr_array
    samples: pd.Index
    taxa: pd.Index
    taxonomy: pd.DataFrame

    def totals(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    def scale(self) -> Scale:
        totals = self.totals()
        # Rounded percentages can add up to a little more or less than the whole.
        if (self.counts.data % 1 == 0).all() and not (np.abs(totals - 100) <= 2).all():
            return "reads"
        return "proportions" if totals.max() <= 102 else "abundances"

    def take_samples(self, rows: np.ndarray) -> Self:
        return type(self)(self.counts[rows], self.samples[rows], self.taxa, self.taxonomy)

    def take_taxa(self, columns: np.ndarray) -> Self:
        counts = self.counts[:, columns].sorted_indices()
        return type(self)(counts, self.samples, self.taxa[columns], self.taxonomy.iloc[columns])

    def lineages(self, columns: np.ndarray) -> list[str]:
        """The assigned ranks of some taxa, joined by semicolons."""
        ranks = self.taxonomy.iloc[columns].to_numpy()
        return ["; ".join(name for name in names if name) for names in ranks]
