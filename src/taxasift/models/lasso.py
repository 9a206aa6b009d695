"""Linear models with an L1 penalty."""

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import RegressorMixin
from sklearn.linear_model import Lasso, LassoCV

from taxasift.matrices.entries import Matrix
from taxasift.models.l1_logistic import L1Logistic
from taxasift.models.penalised import Penalised, PenalisedClassifier, WithAlpha
from taxasift.validation.split import Split

_NARROW = 250


class L1Penalised(Penalised):
    def _square_size(self, n_samples: int, n_columns: int) -> int:
        return 0


class LassoRegressor(RegressorMixin, L1Penalised, WithAlpha):
    """The lasso. See `Penalised`.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        On the standardised scale.
    alpha_ : float
    """

    def _fit_scaled(self, X: sparse.csr_array, y: np.ndarray, splits: list[Split]) -> None:
        alphas = self._candidates([])
        if len(alphas) != 1 and splits:
            # A narrow table is solved faster through its Gram matrix, which needs dense input.
            given = X.toarray() if X.shape[1] <= _NARROW else X
            solver = LassoCV(alphas=alphas or 16, eps=0.01, tol=2e-3, cv=splits).fit(given, y)
            self.alpha_ = solver.alpha_
        else:
            self.alpha_ = alphas[len(alphas) // 2] if alphas else 0.1 * (y.std() or 1.0)
            solver = Lasso(self.alpha_).fit(X, y)
        self.coef_, self.intercept_ = solver.coef_, solver.intercept_

    def predict(self, X: Matrix) -> np.ndarray:
        return self._scaled_new_data(X) @ self.coef_ + self.intercept_


class LassoClassifier(L1Penalised, PenalisedClassifier):
    """L1 logistic regression, of each class against the rest. See `Penalised`.

    Attributes
    ----------
    coef_ : ndarray of shape (n_classes, n_features), or (1, n_features) for two classes
        On the standardised scale.
    C_ : float
    """

    def _fit_scaled(self, X: sparse.csr_array, y: np.ndarray, splits: list[Split]) -> None:
        def problem(rows: np.ndarray) -> L1Logistic:
            labels = np.unique(y[rows])
            outcomes = y[rows] == labels[int(len(labels) == 2) :, None]
            return L1Logistic(X[rows], outcomes, self._class_weights(y[rows]))

        # Each fold keeps its solver, which starts from the last penalty's solution.
        whole = problem(np.arange(len(y)))
        by_fold = (
            {}
            if len(self._candidates([])) == 1
            else {test[0]: problem(train) for train, test in splits}
        )

        def loss(C: float, train: np.ndarray, test: np.ndarray) -> float:
            solver = by_fold[test[0]]
            # The penalty is set against a sum over samples, so fewer samples need less of it.
            solver.solve(len(train) / len(y) / C)
            probabilities = _probabilities(X[test] @ solver.coef.T + solver.intercept)
            return self._log_loss(y[test], probabilities, np.unique(y[train]))

        path = list(np.geomspace(1.5, 150, 7) / (whole.entry_penalty() or 1.0))
        self.C_ = self._choose(path, splits, loss)
        for C in [*(C for C in path if C < self.C_), self.C_]:
            whole.solve(1 / C)
        self.coef_, self.intercept_ = whole.coef, whole.intercept

    def predict_proba(self, X: Matrix) -> np.ndarray:
        return _probabilities(self._scaled_new_data(X) @ self.coef_.T + self.intercept_)


def _probabilities(log_odds: np.ndarray) -> np.ndarray:
    against_rest = expit(np.c_[-log_odds, log_odds] if log_odds.shape[1] == 1 else log_odds)
    against_rest += 1e-300
    return against_rest / against_rest.sum(axis=1, keepdims=True)
