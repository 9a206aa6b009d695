import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from taxasift.inference import importance
from taxasift.inference.importance import held_out_importance
from taxasift.tasks.classification import Classification
from taxasift.tasks.regression import Regression

WEIGHTS = np.array([2.0, 0, 1])


def squared_errors(intact):
    return lambda X, rows: Regression().losses(intact[rows] @ WEIGHTS, X @ WEIGHTS, None)


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array, sparse.csc_matrix])
def test_two_samples_trade_values(convert):
    X = np.array([[1.0, 5, 3], [0, 0, 3]])
    given = convert(X)
    rises = held_out_importance(squared_errors(X), given, np.array([2, 1, 0]), 0)
    assert rises.tolist() == [0, 0, 4]
    assert not (given != X).sum()


def test_classes_lose_brier_score():
    rises = held_out_importance(
        lambda X, rows: Classification(["a", "b"]).losses(rows, None, X), np.eye(2), [0], 0
    )
    assert rises.tolist() == [1]


def test_batches_stay_sparse_name_their_rows_and_skip_unchanged_ones(monkeypatch):
    X = np.random.default_rng(0).poisson(0.1, (200, 3)).astype(float)
    X[:, 1] = np.arange(200)
    arguments = (np.array([0, 2]), 0)
    expected, seen = held_out_importance(squared_errors(X), X, *arguments), []

    def predict(batch, rows):
        assert (batch.toarray()[:, 1] == rows).all()
        seen.extend(rows)
        return squared_errors(X)(batch, rows)

    monkeypatch.setattr(importance, "_VALUES_PER_CALL", 20)
    assert_allclose(held_out_importance(predict, sparse.csr_array(X), *arguments), expected)
    assert_allclose(expected, (2 * WEIGHTS**2 * X.var(axis=0))[[0, 2]], rtol=0.25)
    assert len(seen) < 320


def test_one_sample_gives_no_importance():
    rises = held_out_importance(None, np.ones((1, 3)), np.arange(3), 0)
    assert np.isnan(rises).all()
