"""Units that can be treated as independent, also where samples form a time series."""

import numpy as np
from scipy import sparse

from taxasift.data.design import Design

# Few blocks outlast more autocorrelation; this many still leave a test some power.
_N_BLOCKS = 12


def time_blocks(times: np.ndarray, n_blocks: int) -> np.ndarray:
    """Number runs of consecutive sampling times from 0. Equal times share a run."""
    moments, moment_of = np.unique(times, return_inverse=True)
    return moment_of * min(n_blocks, len(moments)) // len(moments)


def independent_units(design: Design) -> np.ndarray:
    """Each sample's group or, in an ungrouped time series, its block of time."""
    if design.groups is None and design.times is not None:
        return time_blocks(design.times, _N_BLOCKS)
    return design.units()


def unit_sums(units: np.ndarray) -> sparse.csr_array:
    """The matrix that sums the rows of each unit, for units numbered from 0."""
    return sparse.csr_array((np.ones(len(units)), (units, np.arange(len(units)))))


def rows_by_unit(units: np.ndarray) -> list[np.ndarray]:
    """The rows of each unit, for units numbered from 0."""
    return np.split(np.argsort(units, kind="stable"), np.cumsum(np.bincount(units))[:-1])
