"""Feature selectors for count tables, as scikit-learn estimators."""

from taxasift.selectors.base import TaxonSelector
from taxasift.selectors.boruta import Boruta
from taxasift.selectors.chain import Chain
from taxasift.selectors.chi2 import Chi2
from taxasift.selectors.f_test import FTest
from taxasift.selectors.fcbf import FCBF
from taxasift.selectors.forest_importance import ForestImportance
from taxasift.selectors.from_model import FromModel
from taxasift.selectors.indval import IndVal
from taxasift.selectors.lasso import Lasso
from taxasift.selectors.mrmr import MRMR
from taxasift.selectors.multisurf import MultiSURF
from taxasift.selectors.mutual_info import MutualInfo
from taxasift.selectors.mutual_info_knn import MutualInfoKNN
from taxasift.selectors.pearson import Pearson
from taxasift.selectors.rfe import RFE
from taxasift.selectors.spearman import Spearman
from taxasift.selectors.variance import Variance

SELECTORS: dict[str, type[TaxonSelector]] = {
    "variance": Variance,
    "pearson": Pearson,
    "spearman": Spearman,
    "f_test": FTest,
    "chi2": Chi2,
    "mutual_info": MutualInfo,
    "mutual_info_knn": MutualInfoKNN,
    "indval": IndVal,
    "fcbf": FCBF,
    "mrmr": MRMR,
    "multisurf": MultiSURF,
    "forest_importance": ForestImportance,
    "from_model": FromModel,
    "lasso": Lasso,
    "rfe": RFE,
    "boruta": Boruta,
}

__all__ = ["SELECTORS", "Chain", "TaxonSelector"]
__all__ += [selector.__name__ for selector in SELECTORS.values()]
