"""The transforms of scaling.py and logarithms.py, and the prevalence filter, by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from taxasift.errors import InputError
from taxasift.transforms import CLR, RCLR, Counts, Hellinger, Log, Presence, Prevalence, Relative

X = np.array([[1.0, 0, 3], [0, 0, 0], [2, 4, 8]])
LOG2 = np.log(2)


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        (Counts(), X),
        (Relative(), [[1 / 4, 0, 3 / 4], [0, 0, 0], [1 / 7, 2 / 7, 4 / 7]]),
        (Hellinger(), np.sqrt([[1 / 4, 0, 3 / 4], [0, 0, 0], [1 / 7, 2 / 7, 4 / 7]])),
        (Presence(), [[1, 0, 1], [0, 0, 0], [1, 1, 1]]),
        (Log(), np.log([[2, 1, 4], [1, 1, 1], [3, 5, 9]])),
        (Log(0.5), np.log([[3, 1, 7], [1, 1, 1], [5, 9, 17]])),
        (CLR(), [[0, -LOG2, LOG2], [0, 0, 0], np.log(np.array([3, 5, 9]) / 135 ** (1 / 3))]),
        (RCLR(), [[-np.log(3) / 2, 0, np.log(3) / 2], [0, 0, 0], [-LOG2, 0, LOG2]]),
        (Prevalence(2 / 3), X[:, [0, 2]]),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_by_hand(transform, expected):
    assert_allclose(transform.fit_transform(X), expected, atol=1e-14)


def test_shares_are_of_the_whole_sample():
    assert_allclose(Relative().fit(X).transform(X[:1], totals=[10]), [[0.1, 0, 0.3]])
    assert_allclose(Hellinger().fit_transform(X[:1], totals=[100]), [[0.1, 0, np.sqrt(0.03)]])


@pytest.mark.parametrize("totals", [[1, 2], [4, np.nan, 14], [0, 0, 14]])
def test_unusable_totals_are_refused(totals):
    with pytest.raises(InputError, match="'totals'"):
        Relative().fit_transform(X, totals=totals)


@pytest.mark.parametrize("transform", [Log, CLR])
def test_the_pseudocount_is_on_the_scale_of_the_training_data(transform):
    fitted = transform().fit(X / 5000)
    assert fitted.pseudocount_ == 1 / 5000
    assert_allclose(fitted.transform(3 * X / 5000), transform().fit_transform(3 * X), atol=1e-12)


def test_rclr_of_an_even_sample_is_exactly_zero():
    assert RCLR().fit_transform(sparse.csr_array(np.full((1, 7), 0.3))).nnz == 0


def test_prevalence_is_learned_from_the_training_samples():
    fitted = Prevalence(0.5).fit(X)
    assert_allclose(fitted.transform([[0, 9, 1]]), [[0, 1]])
    assert list(fitted.get_feature_names_out(list("abc"))) == ["a", "c"]


def test_a_prevalence_that_no_taxon_has_is_refused():
    with pytest.raises(InputError, match=r"Lower 'min_share'.* 66.7%"):
        Prevalence(0.9).fit(X)


def test_negative_values_are_refused_by_name():
    with pytest.raises(InputError, match="passed to hellinger, such as -8"):
        Hellinger().fit(-X)
