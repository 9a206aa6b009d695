"""The splitter that takes the place of an estimator's `cv` in a grouped study."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import BaseCrossValidator, check_cv
from sklearn.utils.metadata_routing import get_routing_for_object

from taxasift.errors import InputError
from taxasift.estimators.labelled import label_of
from taxasift.matrices.entries import Matrix
from taxasift.validation.folds import k_fold

DEFAULT_FOLDS = 5  # as in scikit-learn


class WholeGroups(BaseCrossValidator):
    """The folds that `cv` asks for, on condition that they divide no group.

    Parameters
    ----------
    cv : None, int, splitter or list of splits
    owner : str
        The estimator that splits, for messages.
    y, groups : ndarray
        Of all training samples, for an owner that gets them all and passes no groups on.
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(
        self, cv: Any, owner: str, stratify: bool, y: np.ndarray, groups: np.ndarray
    ) -> None:
        self.cv: Any = cv.cv if isinstance(cv, WholeGroups) else cv
        self.owner, self.stratify, self.y, self.groups = owner, stratify, y, groups
        from_sklearn = type(self.cv).__module__.startswith("sklearn.")
        if isinstance(self.cv, float) or (
            from_sklearn and not get_routing_for_object(self.cv).consumes("split", ["groups"])
        ):
            raise self._dividing()

    def split(self, X: Matrix, y: Any = None, groups: Any = None) -> Iterator[Any]:
        groups = self._groups_of(X, y) if groups is None else np.asarray(groups)
        if self.cv is None or isinstance(self.cv, Integral):
            n_folds = DEFAULT_FOLDS if self.cv is None else int(self.cv)
            splits = k_fold(y, groups, n_folds=n_folds, stratify=self.stratify, seed=0)
            if not splits:
                raise InputError(
                    f"{self.owner} needs two or more folds of whole groups, but has "
                    f"{len(np.unique(groups))} group(s) to train on and cv={n_folds}."
                )
        else:
            splits = check_cv(self.cv).split(X, y, groups)
        for train, test in splits:
            if np.isin(groups[test], groups[train]).any():
                raise self._dividing()
            yield train, test

    def get_n_splits(self, X: Matrix = None, y: Any = None, groups: Any = None) -> int:
        if X is None:
            X, y, groups = self.groups[:, None], self.y, self.groups
        return len(list(self.split(X, y, groups)))

    def _groups_of(self, X: Matrix, y: Any) -> np.ndarray:
        if (groups := label_of(X, "groups")) is not None:
            return groups
        if y is not None and np.array_equal(y, self.y):
            return self.groups
        raise InputError(
            f"{self.owner} lies within an estimator that does not pass groups on, so it cannot "
            "keep them whole. Use it on its own, or use an estimator without `cv` there."
        )

    def _dividing(self) -> InputError:
        return InputError(
            f"{self.owner} would tune on folds that divide groups, since its `cv` "
            f"({type(self.cv).__name__}) ignores them. Leave `cv` out, give a number of folds, "
            "or use a splitter such as sklearn.model_selection.GroupKFold."
        )

    def __repr__(self) -> str:
        return f"WholeGroups({self.cv!r})"
