"""Standardised scores of many rearrangements of the target at once."""

from dataclasses import dataclass

import numpy as np

from taxasift.inference.clustered_regression import ClusteredRegression
from taxasift.inference.fixed_ridge import leave_unit_out, ridge_inverse
from taxasift.inference.shuffles import Shuffle
from taxasift.matrices.projections import span_of, without

# In standard deviations. A maximum over taxa has the longer tail, and would otherwise take most
# of the test's 5% from the ridge.
_SINGLE_TAXON_HANDICAP = 0.5
_TYPICAL_TAXA = 200


@dataclass(frozen=True)
class Rows:
    """Samples, means of groups or waves: their kernel, and their columns of each kind."""

    kernel: np.ndarray
    taxa: np.ndarray
    targets: np.ndarray
    nuisance: np.ndarray


def permuted_scores(
    rows: Rows, units: np.ndarray, shuffle: Shuffle, in_strata: bool
) -> list[np.ndarray]:
    """Two correlations with the target: of a ridge that leaves out `units`, and of the best taxon.

    As Freedman and Lane do, it shuffles what the nuisance leaves, and then adjusts again. Shuffling
    `in_strata` erases what is peculiar to one unit, so the true scores are discounted for that.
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
    of_ridge = agreement / np.sqrt(np.maximum(predicted_squares * observed_squares, 1e-12))
    scores = np.array([of_ridge, np.max(best, axis=0)])
    if in_strata:
        model = ClusteredRegression(rows.targets, rows.nuisance, np.arange(len(units)))
        scores[:, 0] /= model.widening_for(rows.taxa[:, :_TYPICAL_TAXA], units).mean()
    return [_standardised(scores[0]), _standardised(scores[1]) - _SINGLE_TAXON_HANDICAP]


def _standardised(correlations: np.ndarray) -> np.ndarray:
    # The floor keeps rounding from passing for spread where every order scores the same.
    return (correlations - correlations.mean()) / max(correlations.std(), 1e-3)
