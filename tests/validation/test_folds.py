import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from taxasift.validation.folds import k_fold


@settings(derandomize=True, deadline=None, database=None)
@given(
    samples=st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12)), min_size=2, max_size=60),
    n_folds=st.integers(2, 7),
    seed=st.integers(0, 99),
)
def test_each_sample_is_tested_once_and_no_group_is_on_both_sides(samples, n_folds, seed):
    y, groups = np.array(samples).T
    splits = k_fold(y, groups, n_folds=n_folds, stratify=True, seed=seed)
    n_groups = len(set(groups))
    assert len(splits) == (min(n_folds, n_groups) if n_groups > 1 else 0)
    for train, test in splits:
        assert len(test) and not set(groups[train]) & set(groups[test])
        assert sorted([*train, *test]) == list(range(len(y)))
    if splits:
        assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(y)))


def test_classes_and_fold_sizes_are_as_even_as_they_can_be():
    y = np.repeat([0, 1, 2], [41, 13, 3])
    tests = [test for _, test in k_fold(y, None, n_folds=5, stratify=True, seed=1)]
    counts = np.array([np.bincount(y[test], minlength=3) for test in tests])
    assert np.ptp(counts, axis=0).max() == 1
    assert np.ptp(counts.sum(axis=1)) == 1
