"""AdaBoost: Drucker's R2 with linear loss for numbers, and SAMME for classes."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import RegressorMixin

from taxasift.estimators.constraints import CLASS_WEIGHT, COUNT, LEARNING_RATE
from taxasift.matrices.entries import Matrix
from taxasift.models.base import Model, MostProbableClass, shares
from taxasift.trees import Grower, SortedColumns, Trees


class AdaBoost(Model):
    """Shallow trees, each grown with more weight on the samples that the last one got wrong.

    The defaults are scikit-learn's, with the depth of its default tree as `max_depth`.

    Attributes
    ----------
    trees_ : Trees
    tree_weights_ : ndarray of shape (n_trees,)
        Boosting stops early at a perfect tree or at one no better than chance.
    feature_importances_ : ndarray of shape (n_features,)
    """

    valid_settings: ClassVar[dict[str, Any]] = {
        **Model.valid_settings,
        **CLASS_WEIGHT,
        **LEARNING_RATE,
        "n_estimators": [COUNT],
        "max_depth": [COUNT, None],
    }

    def __init__(
        self,
        n_estimators: int = 50,
        *,
        learning_rate: float = 1.0,
        max_depth: int | None = 3,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.random_state = random_state

    def fit(self, X: Matrix, y: Any, sample_weight: Any = None) -> Self:
        X, y = self._check_training_data(X, y)
        weights = shares(self._sample_weights(X, y, sample_weight))
        rng = np.random.default_rng(self._seed())
        n_classes = len(getattr(self, "classes_", ()))
        columns = SortedColumns.of(X)
        grower = Grower(columns, rng, n_classes=n_classes, max_depth=self.max_depth)

        trees: list[Trees] = []
        tree_weights = []
        for _ in range(self.n_estimators):
            # SAMME weighs the samples, while R2 resamples them.
            tree = grower.grow(y, weights if n_classes else rng.multinomial(len(y), weights))
            loss = self._losses(tree.value[tree.training_leaves(columns)[0]], y, weights)
            error = weights @ loss
            log_odds = np.log(max(1 - error, 1e-300) / max(error, 1e-300))
            merit = self.learning_rate * (log_odds + np.log(max(n_classes - 1, 1)))
            if merit <= 0 and trees:
                break
            trees.append(tree)
            is_last = merit <= 0 or error <= 0
            tree_weights.append(1.0 if is_last else merit)
            if is_last:
                break
            weights = shares(weights * np.exp(merit * (loss - 1)))

        self.trees_, self.tree_weights_ = Trees.join(trees), np.array(tree_weights)
        drops = self.trees_.impurity_drops(X.shape[1], as_shares=True)
        self.feature_importances_ = shares(self.tree_weights_ @ drops)
        return self

    def _losses(self, values: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each sample's loss between 0 and 1, given the value of its leaf."""
        raise NotImplementedError


class AdaBoostRegressor(RegressorMixin, AdaBoost):
    """AdaBoost for numbers, which predicts the weighted median of its trees. See `AdaBoost`."""

    def _losses(self, values: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        errors = np.abs(values[:, 0] - y) * (weights > 0)
        return errors / (errors.max() or 1.0)

    def predict(self, X: Matrix) -> np.ndarray:
        X = self._check_new_data(X)
        values = self.trees_.value[self.trees_.leaves(X), 0]
        weights = np.broadcast_to(self.tree_weights_, values.shape)
        return np.quantile(values, 0.5, axis=1, weights=weights, method="inverted_cdf")


class AdaBoostClassifier(MostProbableClass, AdaBoost):
    """AdaBoost for classes, on stumps by default. See `AdaBoost`."""

    def __init__(
        self,
        n_estimators: int = 50,
        *,
        learning_rate: float = 1.0,
        max_depth: int | None = 1,
        class_weight: str | dict | None = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_estimators,
            learning_rate=learning_rate,
            max_depth=max_depth,
            random_state=random_state,
        )
        self.class_weight = class_weight

    def _losses(self, values: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return values.argmax(axis=1) != y

    def predict_proba(self, X: Matrix) -> np.ndarray:
        X = self._check_new_data(X)
        votes = self.trees_.value.argmax(axis=1)[self.trees_.leaves(X)]
        n_classes = len(self.classes_)
        support = [
            ((votes == k) * shares(self.tree_weights_)).sum(axis=1) for k in range(n_classes)
        ]
        # SAMME codes a vote as 1 for its class and -1 / (K - 1) for the others.
        return softmax(np.transpose(support) * n_classes / max(n_classes - 1, 1) ** 2, axis=1)
