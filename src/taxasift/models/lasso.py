"""Linear models with an L1 penalty."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import RegressorMixin
from sklearn.linear_model import Lasso, LassoCV, LogisticRegression

from taxasift.fitting import SHARED_GENERATOR
from taxasift.models.base import MostProbableClass
from taxasift.models.penalised import Penalised, choose_penalty
from taxasift.splitting import Split
from taxasift.types import Matrix


class LassoRegressor(RegressorMixin, Penalised):
    """The lasso. See `Penalised`.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        On the standardised scale.
    alpha_ : float
    """

    def __init__(
        self, alpha: float | None = None, *, standardise: bool = True, random_state: Any = None
    ) -> None:
        self.alpha = alpha
        self.standardise = standardise
        self.random_state = random_state

    def _fit_scaled(self, X: sparse.csr_array, y: np.ndarray, splits: list[Split]) -> None:
        self.alpha_ = self.alpha
        if self.alpha is None and splits:
            solver = LassoCV(alphas=16, eps=0.01, tol=2e-3, cv=splits).fit(X, y)
            self.alpha_ = solver.alpha_
        else:
            if self.alpha is None:
                self.alpha_ = 0.1 * (y.std() or 1.0)
            solver = Lasso(self.alpha_).fit(X, y)
        self.coef_, self.intercept_ = solver.coef_, solver.intercept_

    def predict(self, X: Matrix) -> np.ndarray:
        return self._scaled_new_data(X) @ self.coef_ + self.intercept_


class LassoClassifier(MostProbableClass, Penalised):
    """L1 logistic regression, of each class against the rest. See `Penalised`.

    Attributes
    ----------
    coef_ : ndarray of shape (n_classes, n_features), or (1, n_features) for two classes
        On the standardised scale.
    C_ : float
    """

    def __init__(
        self,
        C: float | None = None,
        *,
        standardise: bool = True,
        class_weight: str | dict | None = "balanced",
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.standardise = standardise
        self.class_weight = class_weight
        self.random_state = random_state

    def _fit_scaled(self, X: sparse.csr_array, y: np.ndarray, splits: list[Split]) -> None:
        def loss(C: float, train: np.ndarray, test: np.ndarray) -> float:
            # The penalty is set against a sum over samples, so fewer samples need a larger C.
            coef, intercept = self._solve(X[train], y[train], C * len(y) / len(train))
            probabilities = _probabilities(X[test] @ coef.T + intercept)
            return self._log_loss(y[test], probabilities, np.unique(y[train]))

        self.C_ = self.C or choose_penalty(self._candidates(X, y), splits, loss)
        self.coef_, self.intercept_ = self._solve(X, y, self.C_)

    def _candidates(self, X: sparse.csr_array, y: np.ndarray) -> list[float]:
        """Values of C, from just above the one at which the first taxon enters."""
        weights, is_class = self._class_weights(y), y[:, None] == np.unique(y)
        residuals = weights[:, None] * (is_class - np.average(is_class, 0, weights))
        return list(np.geomspace(1.5, 150, 7) / (np.abs(X.T @ residuals).max() or 1.0))

    def _solve(self, X: sparse.csr_array, y: np.ndarray, C: float) -> tuple[np.ndarray, ...]:
        labels, weights = np.unique(y), self._class_weights(y)
        coef, intercept = [], []
        for label in labels[1:] if len(labels) == 2 else labels:
            # liblinear penalises the intercept, which a large constant column all but undoes.
            solver = LogisticRegression(
                C=C, l1_ratio=1, solver="liblinear", tol=2e-3, intercept_scaling=10,
                random_state=self.seed_,
            )  # fmt: skip
            with SHARED_GENERATOR:
                solver.fit(X, y == label, weights)
            coef.append(solver.coef_[0])
            intercept.append(solver.intercept_[0])
        return np.array(coef), np.array(intercept)

    def predict_proba(self, X: Matrix) -> np.ndarray:
        return _probabilities(self._scaled_new_data(X) @ self.coef_.T + self.intercept_)


def _probabilities(log_odds: np.ndarray) -> np.ndarray:
    against_rest = expit(np.c_[-log_odds, log_odds] if log_odds.shape[1] == 1 else log_odds)
    against_rest += 1e-300
    return against_rest / against_rest.sum(axis=1, keepdims=True)
