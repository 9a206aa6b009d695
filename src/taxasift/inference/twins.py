"""Taxa with identical columns, among which any selector's pick is arbitrary."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from taxasift.matrices.entries import Matrix


def twin_sets(counts: Matrix) -> np.ndarray:
    """For each taxon, the position of the first taxon with the same value in every sample."""
    columns = sparse.csc_array(counts, dtype=np.float64, copy=True)
    columns.eliminate_zeros()
    columns.sort_indices()
    entries = np.column_stack([columns.indices, columns.data])
    packed, bounds = entries.tobytes(), columns.indptr.astype(np.int64) * 2 * entries.itemsize
    first: dict[bytes, int] = {}
    firsts = [
        first.setdefault(packed[start:stop], taxon)
        for taxon, (start, stop) in enumerate(pairwise(bounds.tolist()))
    ]
    return np.array(firsts, dtype=np.intp)
