import numpy as np

from taxasift.inference import shuffles

MEMBERS = [np.array([4, 0, 2]), np.array([1, 3])]


def distinct(orders):
    assert (orders[:, 0] == np.arange(len(orders))).all()
    return set(map(tuple, orders.T))


def test_every_order_within_groups_occurs_and_no_other():
    orders = shuffles.within(MEMBERS, 300, np.random.default_rng(0))
    assert len(distinct(orders)) == 6 * 2
    assert (orders[[1, 3]] % 2 == 1).all()


def test_rotations_keep_the_circular_order():
    orders = shuffles.rotations(MEMBERS, 300, np.random.default_rng(0))
    assert len(distinct(orders)) == 3 * 2
    assert set(map(tuple, orders[MEMBERS[0]].T)) == {(4, 0, 2), (0, 2, 4), (2, 4, 0)}


def test_blocks_keep_neighbours_in_time_together():
    rng = np.random.default_rng(0)
    times = rng.permutation(70)
    orders = shuffles.of_blocks(times, 50, rng)
    series = times[orders][np.argsort(times)]
    assert len(distinct(orders)) > 45
    assert (np.diff(series.reshape(7, 10, -1), axis=1) == 1).all()
