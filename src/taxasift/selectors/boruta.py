"""Boruta: the taxa that a forest finds more useful than any shuffled taxon."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.special import bdtr
from sklearn.utils import check_random_state

from taxasift.estimators.constraints import COUNT
from taxasift.estimators.sklearn_private import Interval
from taxasift.selectors.base import Ranking, TaxonSelector, Training, chosen_first
from taxasift.selectors.importances import forest_for, order_by

# The last contenders are the luckiest of thousands, and would beat a handful of shadows by luck.
_EXTRA_SHADOWS = 300


class Boruta(TaxonSelector):
    """Keep the taxa that beat the best shadow taxon in significantly more than half the rounds.

    Each round fits a forest to the remaining taxa and to shadows, which are taxa with their
    samples shuffled. A taxon that wins significantly less than half the rounds leaves. Undecided
    taxa are not kept. `scores_` is the mean importance, which is 0 in the rounds a taxon missed.

    Parameters
    ----------
    alpha : float
        The level of the binomial tests. To confirm, it is divided by the number of taxa left.
    max_iter : int
        The most rounds.
    n_estimators : int
        Trees per round.
    """

    valid_settings: ClassVar[dict[str, Any]] = {
        **TaxonSelector.valid_settings,
        "alpha": [Interval(Real, 0, 0.5, closed="neither")],
        "max_iter": [COUNT],
        "n_estimators": [COUNT],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_features: int | None = None,
        *,
        alpha: float = 0.01,
        max_iter: int = 50,
        n_estimators: int = 100,
        task: str = "auto",
        random_state: Any = 0,
    ) -> None:
        super().__init__(n_features, task=task)
        self.alpha = alpha
        self.max_iter = max_iter
        self.n_estimators = n_estimators
        self.random_state = random_state

    def _rank(self, training: Training) -> Ranking:
        rng = check_random_state(self.random_state)
        n_taxa = training.X.shape[1]
        left = np.arange(n_taxa)
        wins, scores = np.zeros(n_taxa, dtype=np.intp), np.zeros(n_taxa)
        confirmed = np.zeros(n_taxa, dtype=bool)
        for rounds in range(1, self.max_iter + 1):
            real, shadows = np.split(self._importances(training, left, rng), [len(left)])
            wins[left] += real > shadows.max()
            scores[left] += real
            confirmed[left] |= bdtr(rounds - wins[left], rounds, 0.5) <= self.alpha / len(left)
            left = left[confirmed[left] | (bdtr(wins[left], rounds, 0.5) > self.alpha)]
            if confirmed[left].all():
                break
        self.n_iter_ = rounds
        return chosen_first(scores / rounds, order_by(scores, training), confirmed)

    def _importances(
        self, training: Training, left: np.ndarray, rng: np.random.RandomState
    ) -> np.ndarray:
        """Those of the taxa left, followed by those of the shadows."""
        X = training.X
        shadowed = np.union1d(left, rng.permutation(X.shape[1])[:_EXTRA_SHADOWS])
        # Shuffling whole rows keeps the shadows as correlated as the taxa are.
        parts = [X[:, left], X[:, shadowed][rng.permutation(X.shape[0])]]
        both = sparse.hstack(parts, format="csr") if sparse.issparse(X) else np.hstack(parts)
        # With few candidates per split, a taxon is not hidden by a slightly better relative.
        forest = forest_for(
            training.task,
            n_estimators=self.n_estimators,
            max_features="sqrt",
            random_state=rng.randint(2**31 - 1),
        )
        return forest.fit(both, training.y).feature_importances_
