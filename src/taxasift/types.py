"""Names for the kinds of value that pass between packages."""

from typing import Any, Literal, TypeAlias

Task: TypeAlias = Literal["regression", "classification"]

# Whole reads, shares of a sample (summing to at most 1 or 100), or any other abundance.
Scale: TypeAlias = Literal["reads", "proportions", "abundances"]

# A NumPy array or a SciPy sparse matrix; estimators also take data frames.
Matrix: TypeAlias = Any
