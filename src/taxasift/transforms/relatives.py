"""Transforms that add the sums of related taxa to the taxa themselves."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.data.phylogeny import Phylogeny
from taxasift.errors import InputError
from taxasift.matrices.entries import Matrix, proportions
from taxasift.transforms.base import TableTransform, with_values
from taxasift.transforms.pools import Pools, input_taxonomy

RELATIONS = {"taxonomy": [pd.DataFrame, None], "tree": [Phylogeny, None]}


class WithPools(TableTransform):
    """Each taxon's share of the sample, followed by the share of each set of taxa."""

    needs_totals = True
    overlaps = True
    valid_settings: ClassVar[dict[str, Any]] = RELATIONS
    pools_: Pools

    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        return self.pools_.beside(with_values(X, proportions(X, totals)))

    def totals_after(self, output: Matrix, totals: np.ndarray) -> np.ndarray:
        return np.ones(len(totals))

    def _names_after(self, names: np.ndarray) -> np.ndarray:
        return np.concatenate([names, self.pools_.names])

    def taxonomy_after(self, taxonomy: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(index=self._names_after(taxonomy.index.to_numpy(object)))


class AllRanks(WithPools):
    """The shares of the taxa and of every group at every higher rank, side by side.

    Parameters
    ----------
    taxonomy : DataFrame, optional
        As in `Aggregate`. Without ranks, they are read from the names of the taxa.
    """

    name = "all_ranks"

    def __init__(self, *, taxonomy: pd.DataFrame | None = None) -> None:
        self.taxonomy = taxonomy

    def _learn(self, X: sparse.csr_array, totals: np.ndarray) -> None:
        self.pools_ = Pools.of_ranks(input_taxonomy(self, self.taxonomy))


class OnTree(TableTransform):
    needs_tree = True
    tree: Phylogeny | None
    taxonomy: pd.DataFrame | None

    def _input_tree(self) -> tuple[Phylogeny, pd.Index]:
        """The tree over the input columns, and the names of all those columns."""
        taxa = input_taxonomy(self, self.taxonomy).index
        tree = self.tree and self.tree.pruned(taxa)
        if tree is None or len(tree.tips) < 2:
            raise InputError(f"{self.name} needs a `tree` that holds two or more of the taxa.")
        return tree, taxa


class Clades(OnTree, WithPools):
    """The shares of the taxa and of the clades of a phylogeny, side by side.

    Parameters
    ----------
    tree : Phylogeny
    taxonomy : DataFrame, optional
        Its index names the columns, where the table itself does not.
    """

    def __init__(
        self, *, tree: Phylogeny | None = None, taxonomy: pd.DataFrame | None = None
    ) -> None:
        self.tree = tree
        self.taxonomy = taxonomy

    def _learn(self, X: sparse.csr_array, totals: np.ndarray) -> None:
        self.pools_ = Pools.of_clades(*self._input_tree())
