"""The areas under the ROC and the precision-recall curve, with samples reweighted in parts."""

import numpy as np

AREAS = ("auroc", "average_precision")
# Where resampling would need more thresholds times parts, neighbouring thresholds are merged.
_MOST_CELLS = 400_000


def areas(
    observed: np.ndarray, probabilities: np.ndarray, part: np.ndarray, weights: np.ndarray
) -> dict[str, np.ndarray]:
    """For each row of `weights`, the mean one-against-the-rest areas of the classes present."""
    labels = [1] if probabilities.shape[1] == 2 else np.unique(observed).astype(int)
    each = np.array([_of_class(observed == k, probabilities[:, k], part, weights) for k in labels])
    is_defined = ~np.isnan(each[:, :1])
    with np.errstate(invalid="ignore"):
        return dict(zip(AREAS, each.sum(axis=0, where=is_defined) / is_defined.sum(0), strict=True))


def _of_class(
    is_case: np.ndarray, scores: np.ndarray, part: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    n_parts, thresholds = weights.shape[1], np.unique(-scores[is_case])
    thresholds = thresholds[:: len(thresholds) * n_parts // _MOST_CELLS + 1]
    # From the highest score down, samples lie between thresholds or on one.
    place = thresholds.searchsorted(-scores, "left") + thresholds.searchsorted(-scores, "right")
    n_places = 2 * len(thresholds) + 1
    cases, others = (
        weights
        @ np.bincount((part * n_places + place)[rows], minlength=n_parts * n_places)
        .reshape(n_parts, n_places)
        .astype(float)
        for rows in (is_case, ~is_case)
    )
    hits, false_alarms = cases.cumsum(axis=1), others.cumsum(axis=1)
    losses = (cases * (false_alarms - others / 2)).sum(axis=1)
    precisions = (cases * hits / np.maximum(hits + false_alarms, 1)).sum(axis=1)
    with np.errstate(invalid="ignore"):
        return np.array(
            [1 - losses / (hits[:, -1] * false_alarms[:, -1]), precisions / hits[:, -1]]
        )
