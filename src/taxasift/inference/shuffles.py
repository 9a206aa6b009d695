"""Orders of the rows that keep a design's dependence.

Each function returns shape (n_rows, 1 + n_permutations): the row whose target moves to each
position. The first column is the true order.
"""

import numpy as np

from taxasift.validation.units import time_blocks

# The longest blocks that still have thousands of orders.
_N_BLOCKS = 7


def within(members: list[np.ndarray], n_permutations: int, rng: np.random.Generator) -> np.ndarray:
    """Permute freely within each list of rows."""
    orders = _unchanged(sum(map(len, members)), n_permutations)
    for rows in members:
        orders[rows, 1:] = rng.permuted(orders[rows, 1:], axis=0)
    return orders


def rotations(
    series: list[np.ndarray], n_permutations: int, rng: np.random.Generator
) -> np.ndarray:
    """Shift each series of rows round a circle, which keeps neighbours together."""
    orders = _unchanged(sum(map(len, series)), n_permutations)
    for rows in series:
        shifts = rng.integers(len(rows), size=n_permutations)
        orders[rows, 1:] = rows[(np.arange(len(rows))[:, None] + shifts) % len(rows)]
    return orders


def of_blocks(times: np.ndarray, n_permutations: int, rng: np.random.Generator) -> np.ndarray:
    """Permute whole blocks of consecutive times."""
    orders = _unchanged(len(times), n_permutations)
    by_time = np.argsort(times, kind="stable")
    blocks = time_blocks(times[by_time], _N_BLOCKS)
    places = rng.random((blocks.max() + 1, n_permutations))[blocks]
    orders[by_time, 1:] = by_time[np.argsort(places, axis=0, kind="stable")]
    return orders


def _unchanged(n_rows: int, n_permutations: int) -> np.ndarray:
    return np.tile(np.arange(n_rows)[:, None], 1 + n_permutations)
