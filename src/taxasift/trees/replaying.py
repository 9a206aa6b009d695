"""Growing trees again without some columns, searching only where those columns were used.

Where a node weighs every column, its best split stays the best when other columns go. So a node
whose column remains, below ancestors that are unchanged, can be copied from the earlier tree.
"""

from typing import NamedTuple, Self

import numpy as np

from taxasift.trees.entries import ROW_MASK, inner_kernel, kernel
from taxasift.trees.trees import Trees


class Guide(NamedTuple):
    """Earlier trees, with feature -1 where a split cannot be copied.

    `searches` counts the highest such splits at or below each node.
    """

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    searches: np.ndarray

    @classmethod
    def of(cls, trees: Trees, use: np.ndarray) -> Self:
        is_lost = (trees.feature >= 0) & ~use[trees.feature]
        feature, searches = np.where(is_lost, -1, trees.feature), is_lost.astype(np.int64)
        _sum_upward(feature, trees.left, searches)
        return cls(trees.roots, feature, trees.threshold, trees.left, searches)


_NONE = np.zeros(0, np.int64)
NO_GUIDE = Guide(_NONE, _NONE, np.zeros(0), _NONE, _NONE)


@kernel
def _sum_upward(feature: np.ndarray, left: np.ndarray, counts: np.ndarray) -> None:
    for node in range(len(feature) - 1, -1, -1):
        if feature[node] >= 0:
            counts[node] = counts[left[node]] + counts[left[node] + 1]


@inner_kernel
def mark_beyond(
    entries: np.ndarray, values: np.ndarray, threshold: float, member: np.ndarray
) -> None:
    """Mark with 2 the node's rows that lie across `threshold` from zero, in one whole column."""
    for i in range(len(entries)):
        row = entries[i] & ROW_MASK
        member[row] <<= (values[i] > threshold) == (threshold >= 0)
