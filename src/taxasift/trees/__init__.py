"""One sparse tree grower, behind every forest and boosted model."""

from taxasift.trees.grower import Grower
from taxasift.trees.sorted_columns import SortedColumns
from taxasift.trees.trees import Trees

__all__ = ["Grower", "SortedColumns", "Trees"]
