"""Feature selectors for count tables, as scikit-learn estimators."""

from taxasift.selectors.base import TaxonSelector
from taxasift.selectors.chi2 import Chi2
from taxasift.selectors.f_test import FTest
from taxasift.selectors.pearson import Pearson
from taxasift.selectors.spearman import Spearman
from taxasift.selectors.variance import Variance

SELECTORS: dict[str, type[TaxonSelector]] = {
    "variance": Variance,
    "pearson": Pearson,
    "spearman": Spearman,
    "f_test": FTest,
    "chi2": Chi2,
}

__all__ = ["SELECTORS", "TaxonSelector", *(selector.__name__ for selector in SELECTORS.values())]
