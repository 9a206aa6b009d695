import numpy as np

from taxasift.inference.conformal import conformal_margin


def test_the_margin_is_the_conformal_order_statistic():
    assert conformal_margin(-np.arange(1.0, 20), np.arange(19)) == 18
    assert conformal_margin(np.arange(1.0, 21), np.arange(20)) == 19
    assert conformal_margin(np.arange(1.0, 20), np.arange(19), level=0.5) == 10


def test_repeats_and_large_units_get_no_extra_vote():
    units = np.arange(20).repeat([500] + [3] * 19)
    assert conformal_margin(units + 1.0, units) == 19


def test_too_few_units_give_the_largest_error():
    assert conformal_margin(np.arange(30.0), np.arange(30) % 3) == 29
