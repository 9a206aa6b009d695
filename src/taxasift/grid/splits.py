"""A pair's splits, made once and shared by all workflows so that comparisons are paired."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxasift.data.pair import Pair
from taxasift.errors import InputError
from taxasift.spec.validation import MAX_FOLDS, Validation
from taxasift.storage.digests import seed_from
from taxasift.validation.folds import INNER_FOLDS, Split, assign_folds, k_fold

TEST, UNUSED = -1, -2
_FEWEST_TRAINING_SAMPLES = _FEWEST_TEST_SAMPLES = 3
_LEAST_PAST = 0.2


@dataclass(frozen=True)
class Part:
    """One split. `roles` gives each sample's inner fold if it trains, else TEST or UNUSED."""

    repeat: int
    fold: int
    roles: np.ndarray
    seed: int

    @property
    def train(self) -> np.ndarray:
        return np.flatnonzero(self.roles >= 0)

    @property
    def test(self) -> np.ndarray:
        return np.flatnonzero(self.roles == TEST)

    def inner(self) -> list["Part"]:
        """The inner splits of the training samples; none where they are all one group."""
        return [
            Part(self.repeat, self.fold, self._roles_holding_out(k), seed_from(self.seed, k))
            for k in range(self.roles.max() + 1 if self.roles.max() else 0)
        ]

    def _roles_holding_out(self, inner_fold: int) -> np.ndarray:
        return np.select([self.roles == inner_fold, self.roles >= 0], [TEST, 0], UNUSED)


@dataclass(frozen=True)
class Splits:
    """The outer splits and, in the last row of each array, one that trains on all samples."""

    repeat: np.ndarray
    fold: np.ndarray
    roles: np.ndarray
    seed: int
    description: str

    def outer(self) -> list[Part]:
        return [self._part(position) for position in range(len(self.fold) - 1)]

    def final(self) -> Part:
        return self._part(-1)

    def describe(self) -> pd.DataFrame:
        """One row per outer split."""
        rows = [(part.repeat, part.fold, len(part.train), len(part.test)) for part in self.outer()]
        return pd.DataFrame(rows, columns=["repeat", "fold", "training samples", "test samples"])

    def _part(self, position: int) -> Part:
        repeat, fold = int(self.repeat[position]), int(self.fold[position])
        return Part(repeat, fold, self.roles[position], seed_from(self.seed, repeat, fold))


def make_splits(pair: Pair, validation: Validation) -> Splits:
    n_samples = len(pair.y)
    named: list[tuple[int, int, Split]] = []
    for repeat in range(validation.repeats):
        splits, description, is_random = _one_repeat(pair, validation, repeat)
        named += [(repeat, fold, split) for fold, split in enumerate(splits)]
        if not is_random:
            if validation.repeats > 1:
                description += ", once, since every repeat would be the same"
            break
    else:
        description += f", repeated {validation.repeats} times" * (validation.repeats > 1)
    if len(named) > 5 * MAX_FOLDS:
        raise InputError(
            f"{pair.name}: {len(named):,} splits are more than the limit of {5 * MAX_FOLDS:,}. "
            "Lower validation.folds or validation.repeats."
        )
    if (
        n_tested := sum(len(test) for repeat, _, (_, test) in named if not repeat)
    ) < _FEWEST_TEST_SAMPLES:
        raise InputError(
            f"{pair.name}: {description} tests {n_tested} sample(s), too few for a score. Raise "
            "validation.holdout, or use validation.folds."
        )
    named.append((-1, -1, (np.arange(n_samples), np.arange(0))))

    roles = np.full((len(named), n_samples), UNUSED, dtype=np.int8)
    units = pair.units()
    for row, (repeat, fold, (train, test)) in zip(roles, named, strict=True):
        if len(train) < _FEWEST_TRAINING_SAMPLES:
            raise InputError(
                f"{pair.name}: {description} leaves {len(train)} samples to train on in fold "
                f"{fold}. Change `validation` or `group`."
            )
        n_folds = min(INNER_FOLDS, len(np.unique(units[train])))
        labels = pair.y[train] if pair.classes else None
        seed = seed_from(validation.seed, repeat, fold, "inner")
        row[train], row[test] = assign_folds(n_folds, units[train], labels, seed), TEST
    repeats, folds = np.array([name[:2] for name in named]).T
    return Splits(repeats, folds, roles, validation.seed, description)


def _one_repeat(pair: Pair, validation: Validation, repeat: int) -> tuple[list[Split], str, bool]:
    """The splits, their description, and whether another seed would give others."""
    units, seed = pair.units(), seed_from(validation.seed, repeat)
    n_units = int(units.max()) + 1
    if n_units < 2:
        raise InputError(f"{pair.name}: all samples are in one group. Choose another `group`.")
    whole = "" if pair.groups is None else f", keeping each of {n_units} groups whole"
    n_folds = n_units if isinstance(validation.folds, str) else min(validation.folds, n_units)
    if pair.times is not None:
        splits = _forward_in_time(pair, pair.times, n_folds, validation.holdout)
        counted = "one split" if len(splits) == 1 else f"{len(splits)} splits"
        return splits, f"{counted} forward in time{whole}", False
    stratified = "stratified " * bool(pair.classes)
    if validation.holdout:
        description = f"a {stratified}hold-out of {validation.holdout:.0%}{whole}"
        return [_holdout(pair, validation.holdout, seed)], description, True
    splits = k_fold(pair.y, units, n_folds=n_folds, stratify=bool(pair.classes), seed=seed)
    if n_folds == n_units:
        left_out = "samples" if pair.groups is None else "groups"
        return splits, f"leaving out each of {n_units} {left_out} in turn", False
    return splits, f"{stratified}{n_folds}-fold cross-validation{whole}", True


def _holdout(pair: Pair, share: float, seed: int) -> Split:
    """Take evenly spaced units from a list that is sorted by class and otherwise shuffled."""
    rng, units = np.random.default_rng(seed), pair.units()
    n_units = units.max() + 1
    labels = np.zeros(n_units)
    if pair.classes:
        labels = np.bincount(units, pair.y) / np.bincount(units)
    listed = np.lexsort((rng.random(n_units), labels))
    n_test = int(np.clip(round(share * n_units), 1, n_units - 1))
    is_test = np.isin(units, listed[((np.arange(n_test) + 0.5) * n_units / n_test).astype(int)])
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def _forward_in_time(
    pair: Pair, times: np.ndarray, n_folds: int, holdout: float | None
) -> list[Split]:
    """Cut time into periods of about equal size, and test each on what came strictly before.

    A group is tested whole in the period in which it first appears.
    """
    units = pair.units()
    first_seen = np.full(units.max() + 1, np.inf)
    np.minimum.at(first_seen, units, times)
    starts = first_seen[units]
    levels = [1 - holdout] if holdout else np.arange(1, n_folds + 1) / (n_folds + 1)
    cuts = np.unique(np.quantile(starts, levels, method="higher"))
    cuts = np.array([cut for cut in cuts if (times < cut).sum() >= _FEWEST_TRAINING_SAMPLES])
    # Sites that were first visited a day apart would otherwise leave one day to train on.
    if not len(cuts) or (pair.groups is not None and (times < cuts[-1]).mean() < _LEAST_PAST):
        fix = "Choose another `validation.time`"
        if pair.groups is not None:
            fix = "If every group is sampled throughout, set `group: none` to predict their future"
        raise InputError(
            f"{pair.name}: too few samples or groups come after others in time. {fix}."
        )
    period = np.searchsorted(cuts, starts, side="right") - 1
    return [
        (np.flatnonzero(times < cut), np.flatnonzero(period == k)) for k, cut in enumerate(cuts)
    ]
