import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from taxasift.errors import InputError
from taxasift.transforms import Rarefied
from tests.selectors.tables import counts

X = counts()


def test_every_sample_is_drawn_down_to_the_shallowest():
    drawn = Rarefied().fit_transform(np.vstack([X, np.zeros(40)]))[:-1]
    assert (drawn.sum(axis=1) == X.sum(axis=1).min()).all()
    assert (drawn <= X).all()
    assert not np.array_equal(drawn, Rarefied(random_state=1).fit_transform(X))


def test_a_shallower_sample_keeps_its_reads():
    assert_array_equal(Rarefied(10).fit_transform([[2, 3], [50, 0]]), [[2, 3], [10, 0]])


@pytest.mark.parametrize("depth", [20, 80])
def test_draws_are_hypergeometric_and_count_the_reads_of_removed_taxa(depth):
    # Each sample holds its own two taxa, so that each gets its own seed.
    table = sparse.kron(sparse.eye_array(5000), [[30, 10]])
    drawn = Rarefied(depth).fit_transform(table, totals=np.full(5000, 100))
    draws = drawn.sum(axis=0).reshape(-1, 2)
    shares = np.array([0.3, 0.1])
    assert_allclose(np.mean(draws, axis=0), depth * shares, rtol=0.03)
    without_replacement = depth * shares * (1 - shares) * (100 - depth) / 99
    assert_allclose(np.var(draws, axis=0), without_replacement, rtol=0.07)


@pytest.mark.parametrize(
    ("table", "message"),
    [([[0.25, 0.75]], "whole read counts.* 0.25"), ([[1e9, 1]], "under 1,000")],
)
def test_what_cannot_be_rarefied_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        Rarefied().fit(table)
    with pytest.raises(InputError, match=message):
        Rarefied().fit([[1, 2]]).transform(table)
