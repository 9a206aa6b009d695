"""A kernel ridge with nothing to tune, whose predictions are a matrix times the target."""

import numpy as np
from scipy import sparse

from taxasift.matrices.kernels import (
    VIEWS,
    rbf_kernel,
    squared_distances,
    typical_distance,
    view_of,
)
from taxasift.models.ridge_solver import penalised_inverse
from taxasift.validation.units import rows_by_unit

# Against a kernel whose diagonal is 1.
_PENALTY = 0.5


def view_distances(counts: sparse.csr_array, totals: np.ndarray) -> list[np.ndarray]:
    return [squared_distances(view_of(counts, totals, view)) for view in VIEWS]


def community_kernel(distances: list[np.ndarray], train: np.ndarray) -> np.ndarray:
    """The mean RBF kernel of the views, between all samples, with widths from `train` alone."""
    kernels = (rbf_kernel(view, typical_distance(view[train][:, train])) for view in distances)
    return sum(kernels, np.zeros(1)) / len(distances)


def ridge_inverse(kernel: np.ndarray) -> np.ndarray:
    """The matrix that turns training targets into the weights of the training samples."""
    return penalised_inverse(kernel, _PENALTY)


def leave_unit_out(inverse: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The matrix that turns targets into predictions by models that never saw their unit."""
    hat = inverse / -np.diag(inverse)[:, None]
    for rows in rows_by_unit(units):
        if len(rows) > 1:
            hat[rows] = -np.linalg.solve(inverse[np.ix_(rows, rows)], inverse[rows])
    hat[units[:, None] == units] = 0
    return hat
