"""The two kinds of lead score, which differ in their bounds and so in their intervals."""

import numpy as np


class Share:
    """A score from 0 to 1, such as accuracy or AUROC."""

    lowest = 0.0

    def steadied(self, scores: np.ndarray) -> np.ndarray:
        """Scores on the scale on which their standard error is taken."""
        return scores

    def variance_of_cohorts(self, scores: np.ndarray) -> np.ndarray:
        """How much the steadied score is assumed to vary by cohort, until there are enough."""
        # A standard deviation of 0.07 at a score of 0.5, and less toward the bounds.
        return 0.02 * scores * (1 - scores)

    def interval(
        self, scores: np.ndarray, errors: np.ndarray, t: float, n_parts: int, centres: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Bounds about `centres`, given the standard errors of the steadied `scores`."""
        # Wilson's interval, for as many trials as the standard error implies. A flawless score
        # has no spread, yet rests on only as many trials as there are parts.
        spread = scores * (1 - scores)
        per_trial = np.full(len(errors), 1 / n_parts)
        np.divide(errors**2, spread, out=per_trial, where=spread > 1e-12)
        pull = t**2 * per_trial
        middle = centres + pull / 2
        half = np.sqrt(pull * np.maximum(centres * (1 - centres), 0) + pull**2 / 4)
        return (middle - half) / (1 + pull), (middle + half) / (1 + pull)


class Skill:
    """One less the ratio of an error to that of guessing, such as R2. See `Share`."""

    lowest = -np.inf

    def steadied(self, scores: np.ndarray) -> np.ndarray:
        # A ratio of errors is nearer to normal on the log scale.
        return np.log(np.maximum(1 - scores, 1e-12))

    def variance_of_cohorts(self, scores: np.ndarray) -> np.ndarray:
        # Errors that differ by a fifth.
        return np.full(len(scores), 0.2**2)

    def interval(
        self, scores: np.ndarray, errors: np.ndarray, t: float, n_parts: int, centres: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        factor = np.exp(np.minimum(t * errors, 50))
        return 1 - (1 - centres) * factor, 1 - (1 - centres) / factor
