import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taxasift.errors import InputError
from taxasift.simulation import simulate
from taxasift.spec.validation import Validation
from taxasift.validation.schemes import make_splits
from tests.pairs import changed

SIMULATION = simulate(60, 30, samples_per_subject=3, n_classes=3)
SCHEMES = [{"folds": 4, "repeats": 2}, {"folds": "leave_one_group_out"}, {"holdout": 0.3}]


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(
    scheme=st.sampled_from(SCHEMES),
    task=st.sampled_from(["regression", "classification"]),
    in_time=st.booleans(),
    seed=st.integers(0, 999),
)
def test_no_group_straddles_an_outer_or_an_inner_split(scheme, task, in_time, seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(12, size=60)
    times = groups + rng.uniform(0, 3, 60) if in_time else None
    pair = changed(SIMULATION.pair(task), groups=groups.astype(str), times=times, is_forward=True)
    splits = make_splits(pair, Validation(seed=seed, **scheme))
    for outer in [*splits.outer, splits.final]:
        for part in [outer, *outer.inner()]:
            assert not set(groups[part.train]) & set(groups[part.test])
        for inner in outer.inner():
            assert sorted([*inner.train, *inner.test]) == list(outer.train)
    if in_time:
        assert all(times[p.train].max() < times[p.test].min() for p in splits.outer)


def test_repeats_differ_and_are_stratified():
    pair = SIMULATION.pair("classification")
    parts = make_splits(pair, Validation(folds=3, repeats=2)).outer
    assert [(part.repeat, part.fold) for part in parts] == list(np.ndindex(2, 3))
    assert len({tuple(part.test) for part in parts}) == 6
    assert all(np.bincount(pair.y[part.test]).tolist() == [7, 7, 6] for part in parts)


def test_a_holdout_takes_its_share_of_each_class():
    pair = changed(SIMULATION.pair("classification"), y=np.repeat([0, 1, 2], [30, 20, 10]))
    (part,) = make_splits(pair, Validation(holdout=0.2)).outer
    assert np.bincount(pair.y[part.test]).tolist() == [6, 4, 2]


def test_leaving_out_each_group_is_not_repeated():
    pair = SIMULATION.pair("regression", grouped=True)
    splits = make_splits(pair, Validation(folds="leave_one_group_out", repeats=3))
    assert [len(part.test) for part in splits.outer] == [3] * 20
    assert "once" in splits.description


def test_forward_in_time_by_hand():
    pair = changed(
        SIMULATION.pair("regression"), times=np.repeat(np.arange(6.0), 10), is_forward=True
    )
    parts = make_splits(pair, Validation(folds=2)).outer
    assert [(len(part.train), part.test[0], len(part.test)) for part in parts] == [
        (20, 20, 20),
        (40, 40, 20),
    ]


def test_groups_that_span_all_times_are_refused_with_the_fix():
    pair = changed(
        SIMULATION.pair("regression", grouped=True), times=np.tile([0.0, 1, 2], 20), is_forward=True
    )
    with pytest.raises(InputError, match="group: none"):
        make_splits(pair, Validation())


def test_groups_that_merely_start_days_apart_are_refused_too():
    pair = SIMULATION.pair("regression", grouped=True)
    times = np.tile([0.0, 100, 200], 20) + (np.arange(60) >= 12)
    with pytest.raises(InputError, match="group: none"):
        make_splits(changed(pair, times=times, is_forward=True), Validation())


def test_a_holdout_too_small_to_score_is_refused():
    with pytest.raises(InputError, match="tests 1 sample"):
        make_splits(SIMULATION.pair("regression"), Validation(holdout=0.01))
