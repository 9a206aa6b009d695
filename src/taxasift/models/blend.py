"""A blend of extra trees and ridge regressions, on the taxa and the sums of their relatives."""

from math import ceil, sqrt
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from taxasift.data.phylogeny import Phylogeny
from taxasift.estimators.constraints import COUNT
from taxasift.models.forest import ExtraTreesClassifier, ExtraTreesRegressor, ForestRegressor
from taxasift.models.members import Member
from taxasift.models.ridge_member import RidgeMember
from taxasift.models.stack import Stack, StackClassifier, StackRegressor
from taxasift.models.tree_member import ROUNDS, TreeMember
from taxasift.transforms.pools import Pools, input_taxonomy
from taxasift.transforms.relatives import RELATIONS

# Small studies need many trees to be steady, and can afford them.
_TREES_TIMES_SAMPLES, _FEWEST_TREES, _MOST_TREES = 40_000, 80, 400


class Blend(Stack):
    """Extra trees and ridges, weighed on inner folds. See `Stack`.

    Parameters
    ----------
    n_estimators : int, optional
        Extra trees, rounded up to a multiple of ten. By default from 400 for up to 100 samples
        to 80 for 500 or more.
    taxonomy : DataFrame, optional
        One column per rank, broadest first, and one row per column of the table. Without ranks,
        they are read from the names of the taxa.
    tree : Phylogeny, optional
        Matched to the table's column names, or else to the index of `taxonomy`.
    """

    valid_settings: ClassVar[dict[str, Any]] = {
        **Stack.valid_settings,
        **RELATIONS,
        "n_estimators": [COUNT, None],
    }
    _extra_trees: type
    _ridge: ClassVar[dict[str, Any]]
    _shares: ClassVar[dict[str, float]]

    def __init__(
        self,
        n_estimators: int | None = None,
        *,
        taxonomy: pd.DataFrame | None = None,
        tree: Phylogeny | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.taxonomy = taxonomy
        self.tree = tree
        self.random_state = random_state

    def _members(self, n_samples: int) -> dict[str, tuple[Member, float]]:
        taxonomy = input_taxonomy(self, self.taxonomy)
        ranks = Pools.of_ranks(taxonomy)
        usual = np.clip(_TREES_TIMES_SAMPLES / n_samples, _FEWEST_TREES, _MOST_TREES)
        per_node = int(3 * sqrt(len(taxonomy) + len(ranks.names)))
        per_round = ceil((self.n_estimators or usual) / ROUNDS)
        members: dict[str, Member] = {
            "extra_trees": TreeMember(self._extra_trees(per_round, max_features=per_node), ranks),
            "community": RidgeMember(ranks, **self._ridge),
            "focused": RidgeMember(ranks, **self._ridge, is_focused=True),
        }
        if "forest" in self._shares:
            members["forest"] = TreeMember(ForestRegressor(ceil(per_round / 4)), ranks)
        if self.tree and len((clades := Pools.of_clades(self.tree, taxonomy.index)).names):
            members["clades"] = RidgeMember(clades, **self._ridge)
        total = sum(self._shares[name] for name in members)
        return {name: (member, self._shares[name] / total) for name, member in members.items()}


class BlendRegressor(StackRegressor, Blend):
    """The blend for numbers. See `Blend`.

    Examples
    --------
    >>> from taxasift.simulation import simulate
    >>> pair = simulate(80, 200).pair("regression")
    >>> list(BlendRegressor(random_state=0).fit(pair.table.counts, pair.y).weights_)
    ['extra_trees', 'community', 'focused', 'forest']
    """

    _extra_trees = ExtraTreesRegressor
    _ridge: ClassVar = {"root": 4, "penalties": (0.03, 0.1, 0.3, 1.0, 3.0)}
    # The forest weighs every column at every node, and takes over where a few taxa carry all.
    _shares: ClassVar = {
        "extra_trees": 0.25,
        "forest": 0.1,
        "community": 0.45,
        "focused": 0.2,
        "clades": 0.2,
    }


class BlendClassifier(StackClassifier, Blend):
    """The blend for classes. See `Blend` and `StackClassifier`."""

    _extra_trees = ExtraTreesClassifier
    # Classes say less than numbers about which member is right, so freer weights add noise.
    _leeway = 0.5
    # A penalty tuned within one cohort is weaker, and does worse in the next.
    _ridge: ClassVar = {"root": 8, "penalties": (1.5,), "evenness": 0.75}
    _shares: ClassVar = {"extra_trees": 0.5, "community": 0.45, "focused": 0.1, "clades": 0.2}

    def __init__(
        self,
        n_estimators: int | None = None,
        *,
        balance_classes: bool = True,
        taxonomy: pd.DataFrame | None = None,
        tree: Phylogeny | None = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(n_estimators, taxonomy=taxonomy, tree=tree, random_state=random_state)
        self.balance_classes = balance_classes
