"""Classical scaling: from distances to inner products, and from those to axes."""

from typing import Any

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh

# Up to this many samples, a direct eigensolver beats an iterative one.
FEW_SAMPLES = 200


def double_centred(symmetric: np.ndarray, *, in_place: bool = False) -> np.ndarray:
    """The matrix with every row's and every column's mean at zero."""
    means = symmetric.mean(axis=0)
    centred = np.subtract(symmetric, means, out=symmetric if in_place else None)
    centred -= (means - means.mean())[:, None]
    return centred


def classical_products(squared_distances: np.ndarray) -> np.ndarray:
    """Turn squared distances, in place, into inner products about the samples' centroid."""
    products = double_centred(squared_distances, in_place=True)
    products *= -0.5
    return products


def principal_axes(products: Any, n_axes: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to `n_axes` of the largest positive eigenvalues of inner products, and their vectors."""
    n_samples = products.shape[0]
    wanted = min(n_axes, n_samples)
    if n_samples <= FEW_SAMPLES or 10 * wanted > n_samples:
        square = products if isinstance(products, np.ndarray) else products @ np.eye(n_samples)
        values, vectors = eigh(square, subset_by_index=(n_samples - wanted, n_samples - 1))
    else:
        start = np.random.default_rng(0).normal(size=n_samples)
        values, vectors = eigsh(products, wanted, which="LA", v0=start, tol=1e-10)
    kept = np.flatnonzero(values > 1e-11 * values[-1])[::-1]
    return values[kept], vectors[:, kept]


def principal_coordinates(squared: np.ndarray, n_axes: int) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues and coordinates of a PCoA. It overwrites the `squared` dissimilarities."""
    values, axes = principal_axes(classical_products(squared), n_axes)
    return values, orient(axes - axes.mean(axis=0)) * np.sqrt(values)


def orient(axes: np.ndarray) -> np.ndarray:
    """Flip columns so that the largest value of each is positive, since axes have no sign."""
    return axes * np.sign(axes[abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
