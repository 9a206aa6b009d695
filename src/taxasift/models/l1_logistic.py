"""L1 logistic regression by proximal Newton steps, each solved by coordinate descent.

scikit-learn's quick solver for it, liblinear, cannot start from the last penalty's solution and
shares one random generator among all threads, which would leave all cores but one idle.
"""

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from taxasift.matrices.compiling import compiled

# The largest violation of the optimality conditions that is left, relative to the penalty.
_TOLERANCE = 0.02
_MOST_STEPS = 50
_MOST_SWEEPS = 20


class L1Logistic:
    """One binary problem per row of `outcomes`, solved for penalty after penalty."""

    def __init__(self, X: sparse.csr_array, outcomes: np.ndarray, weights: np.ndarray) -> None:
        self._X = sparse.csc_array(X)
        self._outcomes, self._weights = outcomes.astype(np.float64), weights
        share = np.average(outcomes, axis=1, weights=weights).clip(1e-9, 1 - 1e-9)
        self.coef = np.zeros((len(outcomes), X.shape[1]))
        self.intercept = np.log(share / (1 - share))
        self._log_odds = np.repeat(self.intercept[:, None], X.shape[0], axis=1)

    def entry_penalty(self) -> float:
        """The penalty below which the first column gets a weight."""
        return float(np.abs(self._residuals() @ self._X).max())

    def solve(self, penalty: float) -> None:
        """Minimise the summed, weighted log loss plus `penalty` times the absolute weights."""
        X = self._X
        for _ in range(_MOST_STEPS):
            residuals = self._residuals()
            slopes = residuals @ X
            excess = np.abs(slopes - penalty * np.sign(self.coef)) - penalty * (self.coef == 0)
            if max(excess.max(), np.abs(residuals.sum(axis=1)).max()) < _TOLERANCE * penalty:
                return
            probability = expit(self._log_odds)
            curvature = self._weights * np.maximum(probability * (1 - probability), 1e-5)
            coef, intercept = self.coef.copy(), self.intercept.copy()
            in_play = np.ascontiguousarray((coef != 0) | (excess > 0))
            _descend(
                X.indptr, X.indices, X.data, in_play, curvature, residuals, penalty, coef, intercept
            )
            self._move_toward(coef, intercept, penalty)

    def _residuals(self) -> np.ndarray:
        return self._weights * (self._outcomes - expit(self._log_odds))

    def _move_toward(self, coef: np.ndarray, intercept: np.ndarray, penalty: float) -> None:
        """Take the Newton step, halved for as long as it overshoots."""

        def objective(coef: np.ndarray, log_odds: np.ndarray) -> float:
            losses = -log_expit((2 * self._outcomes - 1) * log_odds) @ self._weights
            return losses.sum() + penalty * np.abs(coef).sum()

        before = objective(self.coef, self._log_odds)
        for _ in range(20):
            log_odds = np.ascontiguousarray((self._X @ coef.T + intercept).T)
            if objective(coef, log_odds) <= before:
                self.coef, self.intercept, self._log_odds = coef, intercept, log_odds
                return
            coef, intercept = (coef + self.coef) / 2, (intercept + self.intercept) / 2


@compiled(error_model="numpy")
def _descend(
    starts: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    in_play: np.ndarray,
    curvature: np.ndarray,
    residuals: np.ndarray,
    penalty: float,
    coef: np.ndarray,
    intercept: np.ndarray,
) -> None:
    """Minimise each problem's quadratic model over its columns in play, in place.

    Columns are centred without being made dense: the true residuals are the stored ones plus
    `shift` times the curvature.
    """
    columns = np.empty(coef.shape[1], np.int64)
    sums, spreads = np.empty(coef.shape[1]), np.empty(coef.shape[1])
    for k in range(len(coef)):
        weight, residual = curvature[k], residuals[k]
        total = shift = 0.0
        for row in range(len(weight)):
            total += weight[row]
            shift -= residual[row]
        shift /= total
        n_columns = 0
        for column in range(coef.shape[1]):
            if in_play[k, column]:
                first = second = 0.0
                for i in range(starts[column], starts[column + 1]):
                    first += weight[rows[i]] * values[i]
                    second += weight[rows[i]] * values[i] * values[i]
                columns[n_columns], sums[n_columns] = column, first
                spreads[n_columns] = second - first * first / total
                n_columns += spreads[n_columns] > 1e-12 * second

        for _ in range(_MOST_SWEEPS):
            largest = 0.0
            for at in range(n_columns):
                column = columns[at]
                first_cell, end = np.uint64(starts[column]), np.uint64(starts[column + 1])
                pull = shift * sums[at] + spreads[at] * coef[k, column]
                for i in range(first_cell, end):
                    pull += values[i] * residual[np.uint64(rows[i])]
                shrunk = max(pull - penalty, 0.0) + min(pull + penalty, 0.0)
                change = shrunk / spreads[at] - coef[k, column]
                if change != 0:
                    coef[k, column] = shrunk / spreads[at]
                    shift += change * sums[at] / total
                    for i in range(first_cell, end):
                        touched = np.uint64(rows[i])
                        residual[touched] -= change * values[i] * weight[touched]
                    largest = max(largest, abs(change) * spreads[at])
            if largest < 0.2 * _TOLERANCE * penalty:
                break
        intercept[k] -= shift
