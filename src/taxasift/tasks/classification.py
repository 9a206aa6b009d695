"""Predicting a class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

from taxasift.tasks.task import Task


@dataclass(frozen=True)
class Classification(Task):
    """Of two `classes`, the positive one comes last.

    Macro averages run over the classes that are observed or predicted.
    """

    classes: list[str]

    name = "classification"
    metrics = ("f1", "accuracy", "precision", "recall", "auroc")
    lowest_score = 0.0
    log = False

    @property
    def chance(self) -> float:
        return 1 / len(self.classes)

    def labels(self, values: np.ndarray) -> np.ndarray:
        return np.array(self.classes, dtype=object)[values.astype(int)]

    def values(self, labels: Any) -> np.ndarray:
        return pd.Index(self.classes).get_indexer(labels)

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y

    def classes_among(self, y: np.ndarray) -> list[str]:
        return self.labels(np.unique(y)).tolist()

    def encode(self, y: np.ndarray) -> np.ndarray:
        # Some libraries insist on classes numbered from 0 without gaps.
        return np.unique(y, return_inverse=True)[1]

    def decode(self, predicted: np.ndarray, trained_on: np.ndarray) -> np.ndarray:
        return np.unique(trained_on)[predicted.astype(int)]

    def baseline(self, y: np.ndarray) -> float:
        return float(np.bincount(y).argmax())

    def straight_lines(self, encoded: np.ndarray) -> list[Any]:
        # Macro F1 depends on where the line is cut, so it is cut in both of the usual places.
        return [
            LogisticRegression(class_weight=weights, max_iter=1000)
            if encoded.any()
            else DummyClassifier()
            for weights in (None, "balanced")
        ]

    def outputs(self, y: np.ndarray) -> np.ndarray:
        return (y[:, None] == np.unique(y)).astype(float)

    def contrasts(self, y: np.ndarray, *, ranked: bool = False) -> np.ndarray:
        outputs = self.outputs(y)
        return outputs[:, int(outputs.shape[1] == 2) :]

    def classes_of(self, contrasts: np.ndarray, effects: np.ndarray) -> np.ndarray:
        return self.labels(effects > 0 if len(self.classes) == 2 else contrasts)

    def direction(self, target: str, top_class: str, effect: float) -> str:
        return f"{'lower' if effect < 0 and len(self.classes) > 2 else 'higher'} in {top_class}"

    def losses(
        self, observed: np.ndarray, predicted: np.ndarray, probabilities: np.ndarray | None
    ) -> np.ndarray:
        certain = np.eye(len(self.classes))
        stated = certain[predicted] if probabilities is None else probabilities
        return ((stated - certain[observed]) ** 2).sum(axis=1)

    def residuals(self, observed: np.ndarray, predicted: np.ndarray) -> None:
        return None

    def prediction_columns(
        self, predicted: np.ndarray, probabilities: np.ndarray | None, margin: float
    ) -> dict[str, Any]:
        columns = {"predicted": self.labels(predicted)}
        if probabilities is not None:
            columns |= zip(self.probability_columns, probabilities.T, strict=True)
        return columns

    def tally(
        self, observed: np.ndarray, predicted: np.ndarray, part: np.ndarray, n_parts: int
    ) -> np.ndarray:
        n_classes = len(self.classes)
        truths = part * n_classes + observed.astype(np.intp)
        calls = part * n_classes + predicted.astype(np.intp)
        counted = (truths, calls, calls[calls == truths])
        sums = [np.bincount(each, minlength=n_parts * n_classes) for each in counted]
        return np.concatenate([each.reshape(n_parts, -1) for each in sums], axis=1, dtype=float)

    def from_tallies(self, tallies: np.ndarray) -> dict[str, np.ndarray]:
        truths, calls, hits = tallies.T.reshape(3, -1, *tallies.shape[:-1])
        either = truths + calls
        n_seen = (either > 0).sum(axis=0)
        # Tallies are whole, and there is no hit where a denominator is zero.
        with np.errstate(divide="ignore", invalid="ignore"):
            return {
                "f1": 2 * (hits / np.maximum(either, 1)).sum(axis=0) / n_seen,
                "accuracy": hits.sum(axis=0) / truths.sum(axis=0),
                "precision": (hits / np.maximum(calls, 1)).sum(axis=0) / n_seen,
                "recall": (hits / np.maximum(truths, 1)).sum(axis=0) / n_seen,
            }

    def score(
        self, observed: np.ndarray, predicted: np.ndarray, probabilities: np.ndarray | None = None
    ) -> dict[str, float]:
        area = np.nan if probabilities is None else _auroc(observed, probabilities)
        return super().score(observed, predicted) | {"auroc": area}

    def gain(self, scores: dict[str, Any], everyone: np.ndarray) -> Any:
        return scores[self.metric]

    def variance_of_cohorts(self, scores: np.ndarray) -> np.ndarray:
        # A standard deviation of 0.07 at a score of 0.5, and less toward the bounds.
        return 0.02 * scores * (1 - scores)

    def interval(
        self, scores: np.ndarray, errors: np.ndarray, t: float, n_parts: int, centres: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        # Wilson's interval, for as many trials as the standard error implies. A flawless score
        # has no spread, yet rests on only as many trials as there are parts.
        spread = scores * (1 - scores)
        per_trial = np.full(len(errors), 1 / n_parts)
        np.divide(errors**2, spread, out=per_trial, where=spread > 0)
        pull = t**2 * per_trial
        middle = centres + pull / 2
        half = np.sqrt(pull * centres * (1 - centres) + pull**2 / 4)
        return (middle - half) / (1 + pull), (middle + half) / (1 + pull)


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
