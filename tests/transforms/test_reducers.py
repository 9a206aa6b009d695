import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import nnls
from scipy.spatial.distance import cdist
from sklearn import decomposition

from taxasift.errors import InputError
from taxasift.transforms import NMF, PCA, PCoA
from tests.selectors.tables import counts

# Few samples take the direct eigensolver, and many the iterative one.
SHAPES = [(40, 90), (90, 12), (700, 30)]


def train_and_test(shape):
    X = np.log1p(counts(0, shape[0] + 10, shape[1]))
    return X[10:], X[:10]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", SHAPES)
def test_pca_against_scikit_learn(shape, form):
    train, test = train_and_test(shape)
    ours, oracle = PCA(5).fit(form(train)), decomposition.PCA(5, svd_solver="full").fit(train)
    assert_allclose(ours.explained_variance_, oracle.explained_variance_)
    assert_allclose(ours.transform(form(test)), oracle.transform(test), atol=1e-7)


@pytest.mark.parametrize("metric", ["braycurtis", "jaccard"])
@pytest.mark.parametrize("shape", SHAPES)
def test_pcoa_against_kernel_pca_of_scipys_dissimilarities(shape, metric):
    train, test = train_and_test(shape)
    train = train[train.any(axis=1)]

    def kernel(X):
        tables = (X > 0, train > 0) if metric == "jaccard" else (X, train)
        return -0.5 * cdist(*tables, metric) ** 2

    ours = PCoA(4, metric=metric)
    oracle = decomposition.KernelPCA(4, kernel="precomputed", eigen_solver="dense")
    assert_allclose(ours.fit_transform(train), oracle.fit_transform(kernel(train)), atol=1e-7)
    assert_allclose(ours.transform(test), oracle.transform(kernel(test)), atol=1e-7)


@pytest.mark.parametrize("reducer", [PCA, PCoA])
def test_there_are_no_more_axes_than_the_samples_span(reducer):
    fitted = reducer(50).fit(np.eye(3, 8))
    assert list(fitted.get_feature_names_out()) == [f"{fitted.name}1", f"{fitted.name}2"]
    for n_samples in (4, 700):
        with pytest.raises(InputError, match="samples that differ"):
            reducer().fit(sparse.csr_array(np.full((n_samples, 3), 0.1)))


def test_nmf_recovers_planted_sub_communities():
    rng = np.random.default_rng(0)
    parts = np.kron(np.eye(3), rng.random(10))
    X = (rng.random((50, 3)) * (rng.random((50, 3)) < 0.6)) @ parts
    fitted = NMF(3).fit(X)
    cosines = fitted.components_ @ parts.T / np.linalg.norm(parts, axis=1)
    assert (cosines.max(axis=0) > 0.999).all()
    assert_allclose(fitted.transform(X) @ fitted.components_, X, atol=1e-3)


@pytest.mark.parametrize("shape", SHAPES)
def test_nmf_fits_as_well_as_scikit_learns_and_solves_each_sample_exactly(shape):
    train, test = train_and_test(shape)
    ours, oracle = NMF(5).fit(train), decomposition.NMF(5, max_iter=2000, random_state=0).fit(train)
    error = np.linalg.norm(train - ours.transform(train) @ ours.components_)
    assert error < 1.01 * oracle.reconstruction_err_
    expected = [nnls(ours.components_.T, sample)[0] for sample in test]
    assert_allclose(ours.transform(test), expected, atol=1e-8)
