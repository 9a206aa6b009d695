"""Subsampling to an even depth."""

from hashlib import blake2b
from itertools import pairwise
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from taxasift.errors import InputError
from taxasift.estimators.constraints import COUNT
from taxasift.matrices.entries import Matrix, whole_numbers
from taxasift.transforms.base import TableTransform, with_values

# NumPy's hypergeometric sampler loses precision from here on.
MOST_READS = 10**9


class Rarefied(TableTransform):
    """Draw `depth` reads from each sample, without replacement.

    Reads of taxa that were removed earlier (`totals` less the row sum) take part in the draw.
    A sample with fewer reads keeps them all, since every sample needs a prediction.

    Parameters
    ----------
    depth : int, optional
        By default the total of the shallowest training sample that is not empty.
    random_state : int, RandomState or None
        Mixed with each sample's counts, so that a sample gets the same draw in any batch.
    """

    needs_reads = True
    needs_totals = True
    gives_counts = True
    valid_settings: ClassVar[dict[str, Any]] = {
        "depth": [COUNT, None],
        "random_state": ["random_state"],
    }

    def __init__(self, depth: int | None = None, *, random_state: Any = 0) -> None:
        self.depth = depth
        self.random_state = random_state

    def _learn(self, X: sparse.csr_array, totals: np.ndarray) -> None:
        _check_reads(X, totals)
        self.depth_ = self.depth or round(min(totals[totals > 0], default=1))
        self.seed_ = check_random_state(self.random_state).bytes(16)

    def _apply(self, X: sparse.csr_array, totals: np.ndarray) -> Matrix:
        _check_reads(X, totals)
        reads = X.data.astype("<i8")
        removed = np.rint(totals - X.sum(axis=1)).clip(0).astype(np.int64)
        for row, (start, end) in enumerate(pairwise(X.indptr)):
            urn = np.append(reads[start:end], removed[row])
            if (total := urn.sum()) > self.depth_:
                content = urn.tobytes() + X.indices[start:end].astype("<i8").tobytes()
                digest = blake2b(content, digest_size=16, key=self.seed_).digest()
                rng = np.random.default_rng(int.from_bytes(digest))
                # Drawing read by read is faster where few reads are drawn per taxon.
                by_read = self.depth_ + total / 50 < 10 * len(urn)
                method: Literal["count", "marginals"] = "count" if by_read else "marginals"
                reads[start:end] = rng.multivariate_hypergeometric(urn, self.depth_, None, method)[
                    :-1
                ]
        return with_values(X, reads.astype(np.float64))

    def totals_after(self, output: Matrix, totals: np.ndarray) -> np.ndarray:
        return np.minimum(totals, self.depth_)


def _check_reads(X: sparse.csr_array, totals: np.ndarray) -> None:
    if not whole_numbers(X):
        fraction = X.data[X.data % 1 > 0][0]
        raise InputError(
            f"rarefied needs whole read counts, but the table holds {fraction:.6g}. "
            "Use the raw counts, or another transform."
        )
    if totals.max() >= MOST_READS:
        raise InputError(
            f"rarefied takes samples of under {MOST_READS:,} reads, but one has "
            f"{totals.max():,.0f}. Use relative instead."
        )
