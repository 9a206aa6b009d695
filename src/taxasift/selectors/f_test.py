"""The F statistic of each taxon on its own."""

import numpy as np

from taxasift.selectors.base import Ranking, TaxonSelector, Training
from taxasift.selectors.columns import correlations, squares_between_classes


class FTest(TaxonSelector):
    """Rank taxa by one-way ANOVA's F for classes, or by the F of a simple regression."""

    def _rank(self, training: Training) -> Ranking:
        return Ranking(f_statistics(training))


def f_statistics(training: Training) -> np.ndarray:
    X, y = training.X, training.y
    if training.task == "regression":
        n_parameters, explained = 2, correlations(X, training.squares, y) ** 2
    else:
        n_parameters = y.max() + 1
        explained = squares_between_classes(X, training.means, y) / training.squares
    # A taxon that explains everything gets a huge F, but a finite one, which mRMR can divide.
    unexplained = np.maximum(1 - explained, 1e-14)
    return explained / unexplained * ((len(y) - n_parameters) / (n_parameters - 1))
