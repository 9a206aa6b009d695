"""Scores of predictions.

Every metric but AUROC is a function of sums over samples, its *tallies*. Tallies of parts add up
to those of the whole, so any reweighting of the parts (a bootstrap, a jackknife) is one product.
"""

import numpy as np

from taxasift.tasks.names import TaskName

METRICS: dict[TaskName, tuple[str, ...]] = {
    "regression": ("r2", "mae", "mse"),
    "classification": ("f1", "accuracy", "precision", "recall", "auroc"),
}


def score(
    task: TaskName,
    observed: np.ndarray,
    predicted: np.ndarray,
    probabilities: np.ndarray | None = None,
    n_classes: int = 0,
) -> dict[str, float]:
    """Every metric of the task, NaN where it is undefined.

    Macro averages run over the classes that are observed or predicted.
    """
    observed, predicted = np.asarray(observed), np.asarray(predicted)
    if not len(observed):
        return dict.fromkeys(METRICS[task], np.nan)
    if task == "classification" and not n_classes:
        n_classes = int(max(observed.max(), predicted.max())) + 1
    whole = tally(task, observed, predicted, n_classes, np.zeros(len(observed), np.intp), 1)[0]
    scores = {name: float(value) for name, value in from_tallies(task, whole).items()}
    if task == "classification":
        scores["auroc"] = np.nan if probabilities is None else _auroc(observed, probabilities)
    return scores


def tally(
    task: TaskName,
    observed: np.ndarray,
    predicted: np.ndarray,
    n_classes: int,
    part: np.ndarray,
    n_parts: int,
) -> np.ndarray:
    """Sums over the samples of each part, of shape (n_parts, n_sums)."""
    if task == "regression":
        # Measuring from one of the values keeps the digits that a large offset would cost.
        shifted, errors = observed - observed[0], observed - predicted
        terms = (None, shifted, shifted**2, np.abs(errors), errors**2)
        return np.array([np.bincount(part, term, n_parts) for term in terms], dtype=float).T
    size = n_parts * n_classes
    truths = part * n_classes + observed.astype(np.intp)
    calls = part * n_classes + predicted.astype(np.intp)
    sums = [np.bincount(cells, minlength=size) for cells in (truths, calls, calls[calls == truths])]
    return np.concatenate([cells.reshape(n_parts, -1) for cells in sums], axis=1, dtype=float)


def from_tallies(task: TaskName, tallies: np.ndarray) -> dict[str, np.ndarray]:
    """The metrics of each row of tallies (or of a single row)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if task == "regression":
            count, total, squares, absolute_error, squared_error = tallies.T
            spread = squares - total**2 / count
            r2 = np.where(spread > 1e-12 * squares, 1 - squared_error / spread, np.nan)
            return {"r2": r2, "mae": absolute_error / count, "mse": squared_error / count}
        truths, calls, hits = tallies.T.reshape(3, -1, *tallies.shape[:-1])
        either = truths + calls
        n_seen = (either > 0).sum(axis=0)
        # Tallies are whole, and there is no hit where a denominator is zero.
        return {
            "f1": 2 * (hits / np.maximum(either, 1)).sum(axis=0) / n_seen,
            "accuracy": hits.sum(axis=0) / truths.sum(axis=0),
            "precision": (hits / np.maximum(calls, 1)).sum(axis=0) / n_seen,
            "recall": (hits / np.maximum(truths, 1)).sum(axis=0) / n_seen,
        }


def _auroc(observed: np.ndarray, probabilities: np.ndarray) -> float:
    """The mean one-vs-rest area over the observed classes."""
    present = np.flatnonzero(np.bincount(observed.astype(np.intp)))
    if len(present) < 2 or np.isnan(probabilities).any():
        return np.nan
    # The two areas of a binary task are equal.
    labels = present[1:] if probabilities.shape[1] == 2 else present
    total = 0.0
    for label in labels:
        inside, column = observed == label, probabilities[:, label]
        own, rest = column[inside], np.sort(column[~inside])
        twice_the_wins = rest.searchsorted(own, "left") + rest.searchsorted(own, "right")
        total += twice_the_wins.sum() / (2 * len(own) * len(rest))
    return float(total / len(labels))
