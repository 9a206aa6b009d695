"""What the transforms that replace taxa by components share."""

from typing import Any, ClassVar

import numpy as np

from taxasift.errors import InputError
from taxasift.estimators.constraints import COUNT
from taxasift.matrices.entries import Matrix
from taxasift.transforms.base import TableTransform


class Reducer(TableTransform):
    """Up to `n_components` outputs: fewer where the training samples span fewer dimensions."""

    reduces = True
    valid_settings: ClassVar[dict[str, Any]] = {"n_components": [COUNT]}
    n_components_: int

    def __init__(self, n_components: int = 20) -> None:
        self.n_components = n_components

    def _names_after(self, names: np.ndarray) -> np.ndarray:
        return np.array([f"{self.name}{number + 1}" for number in range(self.n_components_)])

    def _refuse_identical_samples(self, X: Matrix) -> None:
        if not any((X[[row]] != X[[0]]).sum() for row in range(1, X.shape[0])):
            raise InputError(
                f"{self.name} needs samples that differ, but the {X.shape[0]} sample(s) are alike."
            )
