"""Linear correlation with a numeric target."""

from taxasift.selectors.base import Ranking, TaxonSelector, Training
from taxasift.selectors.columns import correlations


class Pearson(TaxonSelector):
    """Rank taxa by the absolute value of Pearson's r, so that falling taxa count as well."""

    tasks = ("regression",)

    def _rank(self, training: Training) -> Ranking:
        return Ranking(abs(correlations(training.X, training.squares, training.y)))
