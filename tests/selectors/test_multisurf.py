import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from taxasift.errors import InputError
from taxasift.selectors import FTest, MultiSURF, multisurf
from tests.selectors.tables import every_table, every_task, target


@every_table
@every_task
def test_against_skrebate(X, n_classes, monkeypatch):
    import skrebate

    monkeypatch.setattr(multisurf, "_ROWS_PER_BATCH", 25)
    X, y = X[:, :12], target(X, n_classes)
    oracle = skrebate.MultiSURF(categorical_threshold=1).fit(X, y)
    assert_allclose(MultiSURF().fit(X, y).scores_, oracle.feature_importances_, atol=1e-10)


def test_taxa_that_matter_only_together_are_found():
    X = np.random.default_rng(0).integers(2, size=(200, 20))
    y = X[:, 4] ^ X[:, 9]
    assert set(MultiSURF().fit(X, y).order_[:2]) == {4, 9}
    assert set(FTest().fit(X, y).order_[:2]) != {4, 9}


def test_too_many_samples_are_refused():
    with pytest.raises(InputError, match="up to 20,000, but the table has 20,001"):
        MultiSURF().fit(sparse.eye_array(20_001, 2), np.arange(20_001))
