"""Standardised scores of many rearrangements of the target at once."""

from dataclasses import dataclass

import numpy as np

from taxasift.inference.fixed_ridge import leave_unit_out, ridge_inverse
from taxasift.inference.projections import span_of, without
from taxasift.inference.shuffles import Shuffle

# In standard deviations. A maximum over taxa has the longer tail, and would otherwise take most
# of the test's 5% from the ridge.
_SINGLE_TAXON_HANDICAP = 0.5


@dataclass(frozen=True)
class Rows:
    """Samples, means of groups or waves: their kernel, and their columns of each kind."""

    kernel: np.ndarray
    taxa: np.ndarray
    targets: np.ndarray
    nuisance: np.ndarray


def permuted_scores(rows: Rows, units: np.ndarray, shuffle: Shuffle) -> list[np.ndarray]:
    """Two correlations with the target: of a ridge that leaves out `units`, and of the best taxon.

    As Freedman and Lane do, it shuffles what the nuisance leaves, and then adjusts again.
    """
    basis = span_of(rows.nuisance)
    targets, taxa = without(rows.targets, basis), without(rows.taxa, basis)
    varies = np.linalg.norm(targets, axis=0) > 1e-6
    if not varies.any():
        return []
    kernel = without(without(rows.kernel, basis).T, basis)
    hat = leave_unit_out(ridge_inverse(kernel), units).astype(np.float32)
    taxa = (taxa / np.maximum(np.linalg.norm(taxa, axis=0), 1e-6)).T.astype(np.float32)
    sums, best = [], []
    for target in targets.T[varies].astype(np.float32):
        observed = without(shuffle(target), basis.astype(np.float32))
        predicted = hat @ observed
        pairs = ((predicted, observed), (predicted, predicted), (observed, observed))
        sums.append([np.einsum("ij,ij->j", *each) for each in pairs])
        best.append(np.abs(taxa @ observed).max(axis=0, initial=0) / np.sqrt(sums[-1][2] + 1e-12))
    agreement, predicted_squares, observed_squares = np.sum(sums, axis=0, dtype=float)
    return [
        _standardised(agreement / np.sqrt(np.maximum(predicted_squares * observed_squares, 1e-12))),
        _standardised(np.max(best, axis=0).astype(float)) - _SINGLE_TAXON_HANDICAP,
    ]


def _standardised(correlations: np.ndarray) -> np.ndarray:
    # The floor keeps rounding from passing for spread where every order scores the same.
    return (correlations - correlations.mean()) / max(correlations.std(), 1e-3)
