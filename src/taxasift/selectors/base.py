"""What all selectors share: a selector ranks the varying taxa, and this class does the rest."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from taxasift.estimators.constraints import COUNT
from taxasift.estimators.fitting import check_settings
from taxasift.estimators.labelled import label_of
from taxasift.estimators.sklearn_private import MaskSelector, StrOptions
from taxasift.estimators.totals import TakesTotals, carry
from taxasift.matrices.entries import Matrix, refuse_negative
from taxasift.selectors.columns import canonical, means_and_squares
from taxasift.selectors.targets import encode_target
from taxasift.tasks.names import TaskName


@dataclass(frozen=True)
class Training:
    """What a selector learns from. No column of `X` is constant.

    Attributes
    ----------
    X : csr_array or ndarray of shape (n_samples, n_taxa)
        Sparse if most values are zero, whichever form the caller passed.
    y : ndarray
        Floats, or class numbers from 0.
    means, squares : ndarray of shape (n_taxa,)
        Each column's mean, and its sum of squared deviations from that mean.
    varying : ndarray of bool
        Which of the caller's columns these are.
    """

    X: Matrix
    y: np.ndarray
    task: TaskName
    groups: np.ndarray | None
    means: np.ndarray
    squares: np.ndarray
    varying: np.ndarray

    def for_all_columns(self, values: np.ndarray, constant: float = 0.0) -> np.ndarray:
        """One value per column of the caller's table."""
        spread = np.full(len(self.varying), constant)
        spread[self.varying] = values
        return spread


@dataclass(frozen=True)
class Ranking:
    """A selector's verdict on the columns of `Training.X`.

    Attributes
    ----------
    order : ndarray, optional
        The selectable columns, best first. By default all of them, by falling score.
    n_kept : int, optional
        How many the selector's own rule keeps, where `n_features` is None. By default all.
    """

    scores: np.ndarray
    order: np.ndarray | None = None
    n_kept: int | None = None


def best_first(scores: np.ndarray) -> np.ndarray:
    """Positions by falling score. Scores equal in single precision keep their order.

    Rare taxa often tie exactly in theory, and rounding error should not decide among them.
    """
    bits = (0 - scores).astype(np.float32).view(np.int32).astype(np.int64)
    # Negative floats sort backwards as integers. Packed keys sort far faster than a stable sort.
    keys = (bits ^ ((bits >> 31) & 0x7FFFFFFF)) << 32 | np.arange(len(scores))
    keys.sort()
    return keys & 0xFFFFFFFF


def chosen_first(scores: np.ndarray, order: np.ndarray, chosen: np.ndarray) -> Ranking:
    """The columns that a selector's own rule chose and then the others, both in `order`."""
    return Ranking(scores, order[np.argsort(~chosen[order], kind="stable")], int(chosen.sum()))


class TaxonSelector(TakesTotals, MaskSelector, BaseEstimator):
    """Base class of the selectors. A subclass implements `_rank`.

    Parameters
    ----------
    n_features : int or None
        How many taxa to keep. None leaves it to the selector's own rule, if it has one.
    task : {"auto", "regression", "classification"}
        "auto" reads text, two values, and up to five repeated one-digit codes as classes.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features_in_,)
        Higher is better. A constant taxon scores 0.
    order_ : ndarray of int
        The selectable columns, best first. Its start does not depend on `n_features`.
    n_selected_ : int
        How many of `order_` are kept.
    """

    tasks: ClassVar[tuple[TaskName, ...]] = ("regression", "classification")
    _positive_only: ClassVar[bool] = False
    _needs_target: ClassVar[bool] = True
    valid_settings: ClassVar[dict[str, Any]] = {
        "n_features": [COUNT, None],
        "task": [StrOptions({"auto", "regression", "classification"})],
    }

    def __init__(self, n_features: int | None = 100, *, task: str = "auto") -> None:
        self.n_features = n_features
        self.task = task

    @abstractmethod
    def _rank(self, training: Training) -> Ranking:
        """Score the columns of `training.X`, without changing it."""

    def fit(self, X: Matrix, y: Any = None, groups: Any = None, totals: Any = None) -> Self:
        """Rank the taxa in the columns of `X`. Inner splits keep `groups` whole.

        `totals` play no part in the ranking. `transform` hands them on to the next step.
        """
        check_settings(self)
        name = type(self).__name__
        given, X = X, canonical(self._checked(X))
        self._training_totals(given, totals)
        if self._positive_only:
            refuse_negative(X, name)
        task, target = self.tasks[0], np.zeros(X.shape[0])
        if self._needs_target:
            task, target = encode_target(y, self.task, self.tasks, name)
        groups = label_of(given, "groups", groups)
        groups = None if groups is None else np.asarray(groups)
        check_consistent_length(X, target, groups)

        means, squares = means_and_squares(X)
        varying = squares > 0
        columns = np.flatnonzero(varying)
        if not varying.all():
            X, means, squares = X[:, columns], means[columns], squares[columns]
        training = Training(X, target, task, groups, means, squares, varying)
        ranking = self._rank(training) if len(columns) else Ranking(np.zeros(0))

        order = best_first(ranking.scores) if ranking.order is None else ranking.order
        self.scores_ = training.for_all_columns(ranking.scores)
        self.order_ = columns[order]
        self.n_selected_ = len(order[: self.n_features or ranking.n_kept])
        return self

    def transform(self, X: Matrix, totals: Any = None) -> Matrix:
        """The kept columns, which bring the totals of the whole samples to a following step."""
        kept = super().transform(X)
        known = self._new_totals(X, totals, needed=False)
        return carry(kept, known) if known else kept

    def fit_transform(
        self, X: Matrix, y: Any = None, groups: Any = None, totals: Any = None
    ) -> Matrix:
        return self.fit(X, y, groups, totals).transform(X, totals)

    def _checked(self, X: Matrix) -> Matrix:
        # On a table that is already in order, scikit-learn's checks outlast a simple filter.
        in_order = isinstance(X, sparse.csr_array) and X.dtype == np.float64 and X.ndim == 2
        if in_order and min(X.shape) > 1 and np.isfinite(X.data).all():
            return validate_data(self, X, skip_check_array=True)
        return validate_data(self, X, accept_sparse="csr", dtype=np.float64, ensure_min_samples=2)

    def _kept_mask(self) -> np.ndarray:
        check_is_fitted(self)
        mask = np.zeros(self.n_features_in_, dtype=bool)
        mask[self.order_[: self.n_selected_]] = True
        return mask

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = self._positive_only
        tags.target_tags.required = self._needs_target
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
