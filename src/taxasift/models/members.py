"""What the members of a blend are given, and what they give back."""

from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from scipy import sparse

from taxasift.estimators.totals import sample_totals
from taxasift.matrices.entries import Matrix, refuse_negative, tidy
from taxasift.matrices.kernels import View, view_of
from taxasift.validation.split import Split


@dataclass(frozen=True)
class Samples:
    """Abundances of some taxa, with a last column in `parts` for all the others together.

    That column keeps a selection of taxa a composition, so that scaling a sample to unit length
    does not erase how abundant the selection is in it.
    """

    counts: sparse.csr_array
    parts: sparse.csr_array
    totals: np.ndarray

    @classmethod
    def of(cls, X: Matrix, totals: Any, method: str) -> Self:
        counts = tidy(sparse.csr_array(X, dtype=np.float64))
        refuse_negative(counts, method)
        sums = counts.sum(axis=1)
        totals = np.maximum(sample_totals(counts, totals), sums)
        # Proportions miss their total by a rounding error, which a fourth root would magnify.
        others = (totals - sums) * (totals > sums * (1 + 1e-6))
        parts = sparse.hstack([counts, sparse.csr_array(others[:, None])], format="csr")
        return cls(counts, parts, totals)

    def view(self, view: View) -> sparse.csr_array:
        return view_of(self.parts, self.totals, view)

    def fourth_roots(self) -> sparse.csr_array:
        return self.view("hellinger").sqrt()


@dataclass(frozen=True)
class Lesson:
    """Training samples, their target and the inner folds that all members share.

    Attributes
    ----------
    y : ndarray of shape (n_samples,)
        Numbers, or positions of classes.
    outputs : ndarray of shape (n_samples, n_outputs)
        The target as one column, or as one indicator per class.
    """

    samples: Samples
    y: np.ndarray
    outputs: np.ndarray
    splits: list[Split]
    rng: np.random.Generator


class Member(Protocol):
    def learn(self, lesson: Lesson) -> np.ndarray:
        """Fit, and return each sample's outputs as predicted without its inner fold."""

    def predict(self, samples: Samples) -> np.ndarray:
        """Outputs of shape (n_samples, n_outputs)."""
