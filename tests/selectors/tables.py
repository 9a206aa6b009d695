"""Small tables with the awkward features of real ones: ties, zeros, rare taxa and signs."""

import numpy as np
import pytest


def counts(seed=0, n_samples=60, n_taxa=40, zeros=0.75):
    """Counts whose prevalence varies by taxon about 1 - `zeros`. No taxon is constant."""
    rng = np.random.default_rng(seed)
    present = rng.random((n_samples, n_taxa)) > zeros + rng.uniform(-0.25, 0.25, n_taxa)
    X = present * np.ceil(rng.lognormal(0.5, 1.5, (n_samples, n_taxa)))
    X[rng.integers(n_samples, size=n_taxa), np.arange(n_taxa)] += 1
    return X


def signed(X, seed=0):
    return X * np.random.default_rng(seed).choice([-1.0, 1.0], X.shape)


def target(X, n_classes=0, seed=0):
    """A number that follows the first taxa, or that number cut into classes of unequal size."""
    y = np.arcsinh(X[:, :3]).sum(axis=1) + np.random.default_rng(seed).normal(size=len(X))
    if n_classes:
        return np.digitize(y, np.quantile(y, np.linspace(0, 1, n_classes + 1)[1:-1] ** 0.8))
    return y


TABLES = {
    "sparse": counts(),
    "dense": counts(1, zeros=0.2),
    "sparse_signed": signed(counts(2)),
    "no_zeros": np.random.default_rng(3).normal(5, 2, size=(60, 40)),
}
every_table = pytest.mark.parametrize("X", TABLES.values(), ids=TABLES)
every_task = pytest.mark.parametrize(
    "n_classes", [0, 2, 4], ids=["numeric", "2_classes", "4_classes"]
)
