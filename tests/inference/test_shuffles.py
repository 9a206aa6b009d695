import numpy as np

from taxasift.inference import shuffles

UNITS = np.array([0, 1, 0, 1, 0])


def distinct(shuffle):
    drawn = shuffle(UNITS, 300, np.random.default_rng(0))(np.arange(1, 6))
    assert drawn[:, 0].tolist() == [1, 2, 3, 4, 5]
    return set(map(tuple, drawn.T))


def test_every_order_within_groups_occurs_and_no_other():
    orders = distinct(shuffles.within)
    assert len(orders) == 6 * 2
    assert all({order[1], order[3]} == {2, 4} for order in orders)


def test_units_are_flipped_whole():
    expected = {(a, 2 * b, 3 * a, 4 * b, 5 * a) for a in (1, -1) for b in (1, -1)}
    assert distinct(shuffles.flips) == expected
