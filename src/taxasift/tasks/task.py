"""What every task can do with a target's values, which are numbers or positions in `classes`.

Every metric but AUROC is a function of sums over samples, its *tallies*. Tallies of parts add up
to those of the whole, so any reweighting of the parts (a bootstrap, a jackknife) is one product.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from taxasift.tasks.names import TaskName


class Task(ABC):
    """The first of `metrics` is the one by which workflows are compared."""

    name: ClassVar[TaskName]
    metrics: ClassVar[tuple[str, ...]]
    lowest_score: ClassVar[float]
    classes: Sequence[str]
    log: bool

    @property
    def metric(self) -> str:
        return self.metrics[0]

    @property
    def probability_columns(self) -> list[str]:
        return [f"p_{name}" for name in self.classes]

    @property
    @abstractmethod
    def chance(self) -> float:
        """What guessing scores."""

    @abstractmethod
    def labels(self, values: np.ndarray) -> np.ndarray:
        """Values as users read them."""

    @abstractmethod
    def values(self, labels: Any) -> np.ndarray:
        """The reverse of `labels`."""

    @abstractmethod
    def strata(self, y: np.ndarray) -> np.ndarray | None:
        """What splits spread evenly."""

    @abstractmethod
    def encode(self, y: np.ndarray) -> np.ndarray:
        """Training values as methods learn them."""

    @abstractmethod
    def decode(self, predicted: np.ndarray, trained_on: np.ndarray) -> np.ndarray:
        """The values behind the predictions of a model that learned `encode(trained_on)`."""

    @abstractmethod
    def baseline(self, y: np.ndarray) -> float:
        """The best guess without any predictor."""

    @abstractmethod
    def straight_lines(self, encoded: np.ndarray) -> list[Any]:
        """Unfitted linear models for a few standardised columns; equally many for any values."""

    @abstractmethod
    def outputs(self, y: np.ndarray) -> np.ndarray:
        """The target as columns for a linear method to learn."""

    @abstractmethod
    def contrasts(self, y: np.ndarray, *, ranked: bool = False) -> np.ndarray:
        """One column for each way in which a taxon can follow the target."""

    @abstractmethod
    def losses(
        self, observed: np.ndarray, predicted: np.ndarray, probabilities: np.ndarray | None
    ) -> np.ndarray:
        """Each sample's squared error."""

    @abstractmethod
    def residuals(self, observed: np.ndarray, predicted: np.ndarray) -> np.ndarray | None:
        """The errors from which a prediction interval is made, where there is such a thing."""

    @abstractmethod
    def prediction_columns(
        self, predicted: np.ndarray, probabilities: np.ndarray | None, margin: float
    ) -> dict[str, Any]:
        """Predictions as users read them, with their uncertainty."""

    @abstractmethod
    def tally(
        self, observed: np.ndarray, predicted: np.ndarray, part: np.ndarray, n_parts: int
    ) -> np.ndarray:
        """Sums over the samples of each part, of shape (n_parts, n_sums)."""

    @abstractmethod
    def from_tallies(self, tallies: np.ndarray) -> dict[str, np.ndarray]:
        """The metrics of each row of tallies (or of a single row)."""

    @abstractmethod
    def gain(self, scores: dict[str, Any], everyone: np.ndarray) -> Any:
        """The lead score of some samples, measured so that a few alike ones give no wild value."""

    @abstractmethod
    def interval(
        self, scores: np.ndarray, errors: np.ndarray, t: float, n_parts: int, centres: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Bounds about `centres`, given standard errors of `scores` on the scale of `steadied`."""

    @abstractmethod
    def variance_of_cohorts(self, scores: np.ndarray) -> np.ndarray:
        """How much the `steadied` score is assumed to vary by cohort, until there are enough."""

    def within_reach(self, predicted: np.ndarray, encoded: np.ndarray) -> np.ndarray:
        """Predictions, with no wild extrapolation from the training values `encoded`."""
        return np.clip(predicted, encoded.min() - np.ptp(encoded), encoded.max() + np.ptp(encoded))

    def classes_of(self, contrasts: np.ndarray, effects: np.ndarray) -> np.ndarray:
        """The class that each effect, in one of the columns of `contrasts`, speaks of."""
        return np.full(len(effects), "")

    def direction(self, target: str, top_class: str, effect: float) -> str:
        """An effect in words."""
        return f"{'rising' if effect > 0 else 'falling'} with {target}"

    def steadied(self, scores: np.ndarray) -> np.ndarray:
        """Lead scores on the scale on which their standard error is taken."""
        return scores

    def classes_among(self, y: np.ndarray) -> list[str]:
        return []

    def score(
        self, observed: np.ndarray, predicted: np.ndarray, probabilities: np.ndarray | None = None
    ) -> dict[str, float]:
        """Every metric, NaN where it is undefined."""
        scores = dict.fromkeys(self.metrics, np.nan)
        if len(observed):
            whole = self.tally(observed, predicted, np.zeros(len(observed), np.intp), 1)[0]
            scores |= {name: float(value) for name, value in self.from_tallies(whole).items()}
        return scores
