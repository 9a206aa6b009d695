"""Standardised scores of many orders of the target at once.

`targets` has one centred row per class (or a single row), and `orders` one column per order.
"""

import numpy as np

# In standard deviations. A maximum over taxa has the longer tail, and would otherwise take most
# of the test's 5% from the ridge.
_SINGLE_TAXON_HANDICAP = 0.5


def ridge_scores(
    hat: np.ndarray, spans: list[np.ndarray], targets: np.ndarray, orders: np.ndarray
) -> np.ndarray:
    """The correlation of held-out predictions with the target, under each order.

    Where there are `spans`, only their rows count, each span about its own mean.
    """
    hat = hat.astype(np.float32)
    agreement, predicted_squares, observed_squares = np.zeros((3, orders.shape[1]))
    for target in targets.astype(np.float32):
        observed = target[orders]
        predicted = hat @ observed
        if spans:
            predicted = np.vstack([predicted[span] for span in spans])
            observed = np.vstack([observed[span] - observed[span].mean(axis=0) for span in spans])
        agreement += np.einsum("ij,ij->j", predicted, observed)
        predicted_squares += np.einsum("ij,ij->j", predicted, predicted)
        observed_squares += np.einsum("ij,ij->j", observed, observed)
    return _standardised(
        agreement / np.sqrt(np.maximum(predicted_squares * observed_squares, 1e-12))
    )


def best_taxon_scores(taxa: np.ndarray, targets: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """The highest absolute correlation of a centred taxon with a target, under each order."""
    taxa = (taxa / np.maximum(np.linalg.norm(taxa, axis=0), 1e-6)).T.astype(np.float32)
    targets = targets / np.maximum(np.linalg.norm(targets, axis=1, keepdims=True), 1e-6)
    best = [np.abs(taxa @ target[orders]).max(axis=0) for target in targets.astype(np.float32)]
    return _standardised(np.max(best, axis=0).astype(float)) - _SINGLE_TAXON_HANDICAP


def _standardised(correlations: np.ndarray) -> np.ndarray:
    # The floor keeps rounding from passing for spread where every order scores the same.
    return (correlations - correlations.mean()) / max(correlations.std(), 1e-3)
