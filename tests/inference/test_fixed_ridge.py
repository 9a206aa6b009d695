import numpy as np
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from taxasift.inference.fixed_ridge import (
    community_kernel,
    leave_unit_out,
    ridge_inverse,
    view_distances,
)
from tests.inference.studies import draw_study


def test_the_closed_form_equals_refitting_without_each_unit():
    pair = draw_study("repeated", "regression", 0, n_samples=40).pair
    kernel = community_kernel(view_distances(pair.table.counts, pair.table.totals), np.arange(40))
    units, ridge = pair.design.units(), KernelRidge(alpha=0.5, kernel="precomputed")
    refitted = cross_val_predict(ridge, kernel, pair.y, groups=units, cv=LeaveOneGroupOut())
    assert_allclose(leave_unit_out(ridge_inverse(kernel), units) @ pair.y, refitted)
