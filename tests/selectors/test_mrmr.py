import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif, f_regression

from taxasift.selectors import MRMR
from tests.selectors.tables import TABLES, counts, every_table, every_task, target


@every_table
@every_task
def test_against_the_definition(X, n_classes):
    y = target(X, n_classes)
    f = (f_classif if n_classes else f_regression)(X, y)[0]
    r = np.maximum(abs(np.corrcoef(X.T)), 0.001)
    picks = [f.argmax()]
    while len(picks) < 25:
        quotients = f / r[picks].mean(axis=0)
        quotients[picks] = -1
        picks.append(quotients.argmax())
    assert list(MRMR(25).fit(X, y).order_) == picks


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("n_classes", [0, 3])
def test_against_mrmr_selection(n_classes):
    import mrmr

    X = TABLES["sparse"]
    y = target(X, n_classes)
    oracle = mrmr.mrmr_classif if n_classes else mrmr.mrmr_regression
    expected = oracle(pd.DataFrame(X), pd.Series(y), 12, n_jobs=1, show_progress=False)
    assert list(MRMR(12).fit(X, y).order_) == expected


@pytest.mark.parametrize("zeros", [0.2, 0.8])
def test_a_copy_of_a_picked_taxon_is_never_picked(zeros):
    X = counts(n_taxa=10, zeros=zeros)
    order = MRMR(30).fit(np.hstack([X, X, 0.3 * X]), target(X)).order_
    assert list(order) == list(MRMR(10).fit(X, target(X)).order_)
