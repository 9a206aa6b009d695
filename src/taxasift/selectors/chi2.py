"""The chi-squared statistic of each taxon's class totals."""

from taxasift.selectors.base import Ranking, TaxonSelector, Training
from taxasift.selectors.columns import squares_between_classes


class Chi2(TaxonSelector):
    """Rank taxa by how far their class totals lie from totals proportional to class size."""

    tasks = ("classification",)
    _positive_only = True

    def _rank(self, training: Training) -> Ranking:
        between = squares_between_classes(training.X, training.means, training.y)
        return Ranking(between / training.means)
