"""Phylogenetic balances (PhILR; Silverman et al. 2017, eLife 6:e21887)."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.data.phylogeny import Phylogeny
from taxasift.matrices.entries import Matrix
from taxasift.transforms.logarithms import Log
from taxasift.transforms.relatives import RELATIONS, OnTree


class PhILR(OnTree, Log):
    """At each fork of the tree, the log-ratio of the geometric means of its two sides.

    The balances are orthonormal, with equal weights for taxa and branches. Where a node has more
    than two children, each is set against all that follow it. Taxa that the tree lacks are left
    out. `pseudocount` is as in `Log`, and `tree` and `taxonomy` as in `Clades`.
    """

    may_be_negative = reduces = True
    valid_settings: ClassVar[dict[str, Any]] = {**Log.valid_settings, **RELATIONS}

    def __init__(
        self,
        pseudocount: float | None = None,
        *,
        tree: Phylogeny | None = None,
        taxonomy: pd.DataFrame | None = None,
    ) -> None:
        self.pseudocount = pseudocount
        self.tree = tree
        self.taxonomy = taxonomy

    def _learn(self, X: sparse.csr_array, totals: np.ndarray) -> None:
        super()._learn(X, totals)
        tree, taxa = self._input_tree()
        first, end = tree.tip_ranges()
        has_later_sibling = end < end[tree.parents]
        has_later_sibling[0] = False
        self.columns_, self.tips_ = taxa.get_indexer(tree.taxa), tree.taxa.to_numpy(object)
        self.bounds_ = np.array([first, end, end[tree.parents]])[:, has_later_sibling]

    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        start, middle, end = self.bounds_
        left, right = middle - start, end - middle
        logs = super()._apply(X, totals)[:, self.columns_]
        balances = np.empty((X.shape[0], len(start)))
        for row in range(X.shape[0]):
            sums = np.append(0, np.cumsum(logs[[row]].toarray()))
            balances[row] = (sums[middle] - sums[start]) / left - (sums[end] - sums[middle]) / right
        return balances * np.sqrt(left * right / (left + right))

    def _names_after(self, names: np.ndarray) -> np.ndarray:
        def side(start: int, end: int) -> str:
            return self.tips_[start] + f" and {end - start - 1} more" * int(end - start > 1)

        labels = [f"{side(a, b)} / {side(b, c)}" for a, b, c in self.bounds_.T]
        return np.array(labels, dtype=object)
