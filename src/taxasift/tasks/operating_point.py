"""The rule by which probabilities become calls of a class."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class OperatingPoint:
    """A sample is called the class whose probability is highest relative to that class's bar.

    Attributes
    ----------
    rule : str
        "balanced": each bar is the class's mean probability over the training samples.
        "specificity", "sensitivity": the bars reach `level` on held-out training samples.
        "model": no bars; each model calls by its own rule.
    """

    rule: Literal["balanced", "specificity", "sensitivity", "model"] = "balanced"
    level: float | None = None

    def bars(self, observed: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """One for each class, from training samples alone."""
        if self.level is None:
            return np.maximum(probabilities.mean(axis=0), 1e-12)
        finds_cases = self.rule == "sensitivity"
        scores = probabilities[observed == finds_cases, 1]
        if not len(scores):
            raise ValueError(f"no inner fold tests the class on which {self.rule} depends")
        # This kind of quantile is passed by the stated share of new samples, on average.
        bar = np.quantile(scores, 1 - self.level if finds_cases else self.level, method="weibull")
        bar += -1e-9 if finds_cases else 1e-9
        return np.maximum([1 - bar, bar], 1e-12)

    def __str__(self) -> str:
        if self.level is not None:
            return f"the cut that gave {self.level * 100:g}% {self.rule} on inner training folds"
        if self.rule == "model":
            return "each model's own rule"
        return (
            "a balanced cut (the class whose probability is highest relative to its mean over "
            "the training samples)"
        )
