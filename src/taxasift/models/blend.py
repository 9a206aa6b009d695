"""A blend of a forest, extra trees and the two kernel ridges."""

from math import ceil, sqrt
from typing import Any, ClassVar

from taxasift.estimators.constraints import COUNT
from taxasift.models.forest import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    ForestClassifier,
    ForestRegressor,
)
from taxasift.models.kernel_ridge import kernel_members
from taxasift.models.members import Member
from taxasift.models.stack import STACK_FOLDS, Stack, StackClassifier, StackRegressor
from taxasift.models.tree_member import TreeMember

# One round of trees without each inner fold, and at least one on all samples.
_ROUNDS = STACK_FOLDS + 1


class Blend(Stack):
    """A forest on proportions, extra trees on Hellinger values, and kernel ridges. See `Stack`.

    The trees start with half of the weight, and gain more where the kernels do badly.

    Parameters
    ----------
    n_estimators : int
        Trees in the forest and among the extra trees, rounded up to a multiple of six.
    """

    valid_settings: ClassVar[dict[str, Any]] = {
        **Stack.valid_settings,
        "n_estimators": [COUNT],
    }
    _forest: type
    _extra_trees: type

    def __init__(self, n_estimators: int = 48, *, random_state: Any = None) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    def _members(self, n_columns: int) -> dict[str, tuple[Member, float]]:
        per_round = ceil(self.n_estimators / _ROUNDS)
        extra_trees = self._extra_trees(per_round, max_features=int(4 * sqrt(n_columns)))
        return {
            "forest": (TreeMember(self._forest(per_round), _ROUNDS, "relative"), 0.25),
            "extra_trees": (TreeMember(extra_trees, _ROUNDS, "hellinger"), 0.25),
            **kernel_members(0.5),
        }


class BlendRegressor(StackRegressor, Blend):
    """The blend for numbers. See `Blend`.

    Examples
    --------
    >>> from taxasift.simulation import simulate
    >>> pair = simulate(80, 200).pair("regression")
    >>> list(BlendRegressor(random_state=0).fit(pair.table.counts, pair.y).weights_)
    ['forest', 'extra_trees', 'community', 'focused']
    """

    _forest, _extra_trees = ForestRegressor, ExtraTreesRegressor


class BlendClassifier(StackClassifier, Blend):
    """The blend for classes. See `Blend` and `StackClassifier`."""

    _forest, _extra_trees = ForestClassifier, ExtraTreesClassifier

    def __init__(
        self,
        n_estimators: int = 96,
        *,
        balance_classes: bool = True,
        random_state: Any = None,
    ) -> None:
        super().__init__(n_estimators, random_state=random_state)
        self.balance_classes = balance_classes
