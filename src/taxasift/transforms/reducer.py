"""What the transforms that replace taxa by components share."""

from typing import Any, ClassVar

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh

from taxasift.errors import InputError
from taxasift.estimators.constraints import COUNT
from taxasift.matrices.entries import Matrix
from taxasift.transforms.base import TableTransform

# Up to this many samples, a direct eigensolver beats an iterative one.
FEW_SAMPLES = 200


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

    def _principal_axes(self, products: Any) -> tuple[np.ndarray, np.ndarray]:
        """The largest positive eigenvalues of the samples' inner products, and their vectors."""
        n_samples = products.shape[0]
        wanted = min(self.n_components, n_samples)
        if n_samples <= FEW_SAMPLES or 10 * wanted > n_samples:
            square = products if isinstance(products, np.ndarray) else products @ np.eye(n_samples)
            values, vectors = eigh(square, subset_by_index=(n_samples - wanted, n_samples - 1))
        else:
            start = np.random.default_rng(0).normal(size=n_samples)
            values, vectors = eigsh(products, wanted, which="LA", v0=start, tol=1e-10)
        kept = np.flatnonzero(values > 1e-11 * values[-1])[::-1]
        self.n_components_ = len(kept)
        return values[kept], vectors[:, kept]


def classical_products(squared_distances: np.ndarray) -> np.ndarray:
    """Turn squared distances, in place, into inner products about the samples' centroid."""
    means = squared_distances.mean(axis=0)
    squared_distances -= means
    squared_distances -= (means - means.mean())[:, None]
    squared_distances *= -0.5
    return squared_distances


def orient(axes: np.ndarray) -> np.ndarray:
    """Flip columns so that the largest value of each is positive, since axes have no sign."""
    return axes * np.sign(axes[abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
