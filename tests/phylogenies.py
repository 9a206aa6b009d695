"""Small trees."""

import numpy as np
import pandas as pd

from taxasift.data.phylogeny import Phylogeny


def tree_of(parents, taxa):
    tips = np.setdiff1d(np.arange(len(parents)), parents)
    return Phylogeny(np.array(parents), np.ones(len(parents)), tips, pd.Index(list(taxa)))


def ladder(taxa):
    """Each taxon branches off before the next."""
    return tree_of([-1, *np.repeat(np.arange(len(taxa) - 1) * 2, 2)], taxa)
