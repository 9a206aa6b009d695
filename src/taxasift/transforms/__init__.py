"""Transforms of count tables, as scikit-learn transformers."""

from taxasift.transforms.aggregate import Aggregate
from taxasift.transforms.base import TableTransform
from taxasift.transforms.chain import TransformChain
from taxasift.transforms.logarithms import CLR, RCLR, Log
from taxasift.transforms.nmf import NMF
from taxasift.transforms.pca import PCA
from taxasift.transforms.pcoa import PCoA
from taxasift.transforms.philr import PhILR
from taxasift.transforms.prevalence import Prevalence
from taxasift.transforms.rarefied import Rarefied
from taxasift.transforms.relatives import AllRanks, Clades
from taxasift.transforms.scaling import Counts, Hellinger, Presence, Relative

TRANSFORMS: dict[str, type[TableTransform]] = {
    "counts": Counts,
    "relative": Relative,
    "hellinger": Hellinger,
    "log": Log,
    "presence": Presence,
    "clr": CLR,
    "rclr": RCLR,
    "rarefied": Rarefied,
    "aggregate": Aggregate,
    "all_ranks": AllRanks,
    "clades": Clades,
    "philr": PhILR,
    "prevalence": Prevalence,
    "pca": PCA,
    "nmf": NMF,
    "pcoa": PCoA,
}

__all__ = ["TRANSFORMS", "TableTransform", "TransformChain"]
__all__ += [transform.__name__ for transform in TRANSFORMS.values()]
