"""Our selectors and reducers beside their fastest peers, on one core and real tables.

    python -m tests.benchmarks.selectors [--whole] [METHOD ...]

Where a peer is slow, both sides get the same random slice of the taxa, unless --whole is given.
A peer that takes sparse input is timed on the faster of the sparse and the dense table.
"""

import argparse
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numba
import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import pdist, squareform
from sklearn import decomposition, ensemble
from sklearn import feature_selection as fs

from taxasift.selectors import SELECTORS
from taxasift.transforms import TRANSFORMS
from tests.benchmarks.timing import one_core_seconds, print_header, print_row
from tests.published_studies import load_pair

PAIRS = [("bog_lakes", "temperature"), ("tara_oceans", "depth"), ("hill_burns_pd", "status")]


def k_best(for_numbers, for_classes=None):
    def fit(X, y, classes):
        return (
            fs.SelectKBest(for_classes if classes else for_numbers, k=100).fit(X, y).get_support()
        )

    return fit


def variance(X, y, classes):
    return fs.VarianceThreshold(0.8).fit(X).get_support()


def absolute_r(X, y):
    return abs(fs.r_regression(X, y))


def absolute_rho(X, y):
    return absolute_r(stats.rankdata(X, axis=0), stats.rankdata(y))


def mrmr_selection(X, y, classes):
    import mrmr

    pick = mrmr.mrmr_classif if classes else mrmr.mrmr_regression
    return pick(pd.DataFrame(X), pd.Series(y), 100, n_jobs=1, show_progress=False)


def fast_select(X, y, classes):
    from fast_select import MultiSURF

    # It has no rule for numeric targets, so it gets two classes.
    labels = y if classes else (y > np.median(y)).astype(int)
    return MultiSURF(100, backend="cpu", discrete_limit=0, n_jobs=1).fit(X, labels)


def rfe(X, y, classes):
    forest = ensemble.RandomForestClassifier if classes else ensemble.RandomForestRegressor
    return fs.RFE(forest(random_state=0), n_features_to_select=100, step=0.05).fit(X, y)


def pca(X, y, classes):
    return decomposition.PCA(20, random_state=0).fit_transform(X)


def nmf(X, y, classes):
    return decomposition.NMF(20, random_state=0).fit_transform(X)


def pcoa(X, y, classes):
    kernel = -0.5 * squareform(pdist(X, "braycurtis")) ** 2
    return decomposition.KernelPCA(20, kernel="precomputed").fit_transform(kernel)


@dataclass
class Peer:
    name: str
    fit: Callable
    least_ratio: float
    takes_sparse: bool = False
    most_taxa: int | None = None
    quick_for_classes: bool = False


KNN = k_best(fs.mutual_info_regression, fs.mutual_info_classif)
PEERS = {
    "variance": Peer("scikit-learn", variance, 1, takes_sparse=True),
    "pearson": Peer("scikit-learn", k_best(absolute_r), 1, takes_sparse=True),
    "spearman": Peer("scipy", k_best(absolute_rho), 1),
    "f_test": Peer("scikit-learn", k_best(fs.f_regression, fs.f_classif), 1, takes_sparse=True),
    "chi2": Peer("scikit-learn", k_best(None, fs.chi2), 1, takes_sparse=True),
    "mutual_info_knn": Peer("scikit-learn", KNN, 20, most_taxa=2000),
    "mrmr": Peer("mrmr-selection", mrmr_selection, 200, most_taxa=1500),
    "multisurf": Peer("fast-select", fast_select, 3),
    "rfe": Peer("scikit-learn", rfe, 12, most_taxa=1500, quick_for_classes=True),
    "pca": Peer("scikit-learn", pca, 1, takes_sparse=True),
    "nmf": Peer("scikit-learn", nmf, 1, takes_sparse=True),
    "pcoa": Peer("scipy", pcoa, 1),
}


def ours(method, task, X, y):
    if method in TRANSFORMS:
        return TRANSFORMS[method]().fit_transform(X)
    settings = {"threshold": 0.8} if method == "variance" else {}
    return SELECTORS[method](task=task, **settings).fit(X, y).get_support()


def compare(method, pair, whole):
    peer, X, y = PEERS[method], pair.table.counts, pair.y
    classes = pair.task.name == "classification"
    if peer.most_taxa and not whole and not (classes and peer.quick_for_classes):
        X = X[:, np.sort(np.random.default_rng(0).permutation(X.shape[1])[: peer.most_taxa])]
    # Compile both sides before timing them.
    ours(method, pair.task.name, X[:, :120], y)
    if method == "multisurf":
        peer.fit(X[:, :120].toarray(), y, False)
    our_time = one_core_seconds(partial(ours, method, pair.task.name, X, y))[0]
    forms = [X.toarray(), X] if peer.takes_sparse else [X.toarray()]
    peer_time = min(one_core_seconds(partial(peer.fit, form, y, classes))[0] for form in forms)
    ratio, shape = peer_time / our_time, "{:,} x {:,}".format(*X.shape)
    verdict = f"{peer.least_ratio}x: {'met' if ratio >= peer.least_ratio else 'MISSED'}"
    print_row(method, pair.dataset, shape, our_time, peer.name, peer_time, f"{ratio:.1f}x", verdict)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(PEERS))
    parser.add_argument("--whole", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    numba.set_num_threads(1)
    print_header("Method", "Data", "Shape", "Ours, s", "Peer", "Peer, s", "Ratio", "Target")
    for method in arguments.methods:
        for pair in (load_pair(*names) for names in PAIRS):
            if method in TRANSFORMS or pair.task.name in SELECTORS[method].tasks:
                compare(method, pair, arguments.whole)


if __name__ == "__main__":
    main()
