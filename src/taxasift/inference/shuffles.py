"""Rearrangements of a target that keep a design's dependence.

A shuffle turns a target (n_rows,) into (n_rows, 1 + n_permutations), the true one first.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from taxasift.validation.units import rows_by_unit

Shuffle: TypeAlias = Callable[[np.ndarray], np.ndarray]


def within(units: np.ndarray, n_permutations: int, rng: np.random.Generator) -> Shuffle:
    """Permute freely within each unit."""
    orders = np.tile(np.arange(len(units))[:, None], 1 + n_permutations)
    for rows in rows_by_unit(units):
        orders[rows, 1:] = rng.permuted(orders[rows, 1:], axis=0)
    return lambda target: target[orders]


def flips(units: np.ndarray, n_permutations: int, rng: np.random.Generator) -> Shuffle:
    """Turn each unit's values upside down, or not."""
    signs = rng.choice(np.array([-1, 1], np.float32), (units.max() + 1, 1 + n_permutations))
    signs[:, 0] = 1
    return lambda target: target[:, None] * signs[units]
