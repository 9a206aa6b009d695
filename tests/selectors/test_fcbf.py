import numpy as np
from numpy.testing import assert_allclose
from sklearn.metrics import normalized_mutual_info_score as symmetrical_uncertainty

from taxasift.selectors import FCBF
from taxasift.selectors.binning import BinnedTaxa
from taxasift.selectors.targets import as_classes
from tests.selectors.tables import every_table, every_task, target


@every_table
@every_task
def test_against_a_naive_version(X, n_classes):
    X, y = X[:, :20], target(X, n_classes)
    labels = as_classes(y, "classification" if n_classes else "regression", 4)
    bins = [BinnedTaxa(X[:, [taxon]], 3).bins_of(0) for taxon in range(20)]
    scores = [round(symmetrical_uncertainty(taxon, labels), 12) for taxon in bins]
    ranked = sorted(range(20), key=lambda taxon: -scores[taxon])
    kept = []
    for taxon in ranked:
        explained = (symmetrical_uncertainty(bins[other], bins[taxon]) for other in kept)
        if scores[taxon] > 0.01 and all(su < scores[taxon] - 1e-10 for su in explained):
            kept.append(taxon)

    selector = FCBF().fit(X, y)
    assert_allclose(selector.scores_, scores, atol=1e-10)
    assert list(selector.get_support(indices=True)) == sorted(kept)
    assert list(selector.order_) == kept + [taxon for taxon in ranked if taxon not in kept]


def test_a_copy_is_redundant_and_an_unrelated_taxon_irrelevant():
    X = np.array([[4, 4, 4, 0, 0, 0, 0, 0], [9, 9, 9, 0, 0, 0, 0, 0], [1, 0, 1, 0, 1, 0, 1, 0]]).T
    y = list("aaaabbbb")
    assert list(FCBF().fit(X, y).get_support()) == [True, False, False]
    assert not FCBF(threshold=0.9).fit(X, y).get_support().any()
