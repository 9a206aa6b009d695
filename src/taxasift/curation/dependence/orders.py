"""Orders in time along which both the communities and the target drift."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxasift.curation.dates import are_dates, as_times
from taxasift.curation.dependence.resemblance import along_series
from taxasift.curation.dependence.samples import (
    Samples,
    beyond,
    centred_within,
    level_means,
    numbered,
    powers_of_ranks,
    span_of,
    unit_rows,
)
from taxasift.curation.dependence.units import FALSE_ALARMS
from taxasift.curation.values import without_missing
from taxasift.errors import InputError

_MOST_ROWS = 3000
_FEWEST_TIMES = 4
_FEWEST_VISITS = 2.5
_MOST_UNDATED = 0.2
_COUNTED = re.compile(r"[^\W\d_]*[\s_]*-?\d+(\.0+)?")
_LEAST_DRIFT = 0.1
# Of the product of the two autocorrelations. Below it, a variance is wrong by under a tenth.
_LEAST_PRODUCT = 0.04
_TARGET_LEVEL = 0.05


@dataclass(frozen=True)
class Order:
    """`times` is NaN where unknown. An order without a `name` is the numbering of the IDs.

    `is_clock` says that the values are dates, or as evenly spread as only a schedule is.
    """

    name: str
    times: np.ndarray
    is_clock: bool


@dataclass(frozen=True)
class Drift:
    """Autocorrelations from one sampling time to the next."""

    order: Order
    community: float
    target: float


def find_orders(metadata: pd.DataFrame) -> Iterator[Order]:
    """Dates, whole numbers and even steps, with or without a word such as "week"."""
    for name in sorted(metadata.columns):
        codes, distinct = pd.factorize(metadata[name])
        if len(distinct) < _FEWEST_TIMES:
            continue
        first = without_missing(pd.Series(distinct[:30], dtype=object))
        is_dated = are_dates(first)
        is_counted = all(_COUNTED.fullmatch(value) for value in first if value)
        if not (is_dated or is_counted or _has_even_steps(distinct[:500])):
            continue
        try:
            times = _as_times(pd.Series(distinct, dtype=object), is_dated)[codes]
        except InputError:
            continue
        moments, counts = np.unique(times[~np.isnan(times)], return_counts=True)
        if len(moments) >= _FEWEST_TIMES and np.isnan(times).mean() <= _MOST_UNDATED:
            is_scheduled = len(moments) >= 20 and counts.var() <= counts.mean() / 10
            yield Order(name, times, is_dated or (is_scheduled and _has_even_steps(moments)))


def _as_times(distinct: pd.Series, is_dated: bool) -> np.ndarray:
    numbers = pd.to_numeric(distinct, errors="coerce").to_numpy(float)
    if is_dated or np.isnan(numbers).mean() > 0.5:
        return as_times(without_missing(distinct)).to_numpy()
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _has_even_steps(values: pd.Index | np.ndarray) -> bool:
    numbers = pd.to_numeric(np.asarray(values, dtype=object), errors="coerce").astype(float)
    steps = np.diff(np.unique(numbers[np.isfinite(numbers)]))
    return len(steps) > 2 and bool(np.isclose(steps, np.median(steps), rtol=0.2).mean() >= 0.9)


def order_of_ids(ids: pd.Index) -> list[Order]:
    """The numbers of IDs such as T1, T2 and T10, if all are written alike."""
    parts = ids.str.extract(r"^(\D*)(\d{1,15})(\D*)$")
    if parts[1].isna().any() or len(parts[[0, 2]].drop_duplicates()) > 1:
        return []
    return [Order("", parts[1].to_numpy(float), is_clock=False)]


def strongest_drift(samples: Samples, orders: list[Order], series: np.ndarray) -> Drift | None:
    """The order that both drift along most, within each of `series`. A clock is preferred."""
    drifts = [drift for order in orders if (drift := _drift(samples, order, series, len(orders)))]
    return max(drifts, key=lambda each: each.community * (1 + each.order.is_clock), default=None)


def _drift(samples: Samples, order: Order, series: np.ndarray, n_orders: int) -> Drift | None:
    series, times = _followed(series, order.times)
    rows = _in_order(series, times)
    cells = numbered(series[rows], times[rows])
    # Series side by side share their times, which running numbers and accessions do not.
    if series.any() and not order.is_clock and len(np.unique(times[rows])) > len(rows) / 2:
        return None
    firsts = rows[np.unique(cells, return_index=True)[1]]
    target = along_series(level_means(samples.outcome[rows], cells), series[firsts])
    if target.p_value > _TARGET_LEVEL:
        return None
    pooled = samples.take(rows).pooled(cells)
    terms = pooled.covariate_terms, pooled.target_terms
    community = along_series(beyond(pooled.profiles, span_of(*terms)), series[firsts])
    if (
        community.p_value > FALSE_ALARMS / n_orders
        or community.correlation < _LEAST_DRIFT * (1 if order.is_clock else 2)
        or community.correlation * target.correlation < _LEAST_PRODUCT
    ):
        return None
    if not order.is_clock:
        # Other numbers may measure a gradient such as age, which a smooth curve takes away.
        smooth = span_of(*terms, powers_of_ranks(times[firsts], 3))
        rough = along_series(beyond(pooled.profiles, smooth), series[firsts])
        if rough.correlation < max(_LEAST_DRIFT, community.correlation / 3):
            return None
    return Drift(order, community.correlation, target.correlation)


def _followed(series: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Groups that were not followed through time become the points of one series."""
    n_visits = numbered(series, np.nan_to_num(times)).max() + 1
    if not series.any() or n_visits >= _FEWEST_VISITS * (series.max() + 1):
        return series, times
    return np.zeros_like(series), pd.Series(times).groupby(series).transform("min").to_numpy()


def _in_order(series: np.ndarray, times: np.ndarray) -> np.ndarray:
    rows = np.lexsort((times, series))
    return rows[~np.isnan(times[rows])][:_MOST_ROWS]


def is_a_period(samples: Samples, levels: np.ndarray, order: Order, series: np.ndarray) -> bool:
    """Whether levels are stretches of time, like months, across whose ends the drift runs on."""
    series, times = _followed(series, order.times)
    rows = _in_order(series, times)
    levels = numbered(levels[rows])
    if numbered(times[rows], levels).max() == levels.max():
        # Each level has one time, so the times say all that it does.
        return bool(levels.max() == numbered(times[rows]).max())
    cells = numbered(series[rows], times[rows])
    if numbered(cells, levels).max() > 1.1 * cells.max():
        return False
    firsts = np.unique(cells, return_index=True)[1]
    profiles = level_means(samples.profiles[rows], cells)
    profiles = unit_rows(profiles - profiles.mean(axis=0))
    likeness = (profiles[1:] * profiles[:-1]).sum(axis=1)
    follows = np.diff(series[rows][firsts]) == 0
    crosses = np.diff(levels[firsts]) != 0
    if not (follows & ~crosses).any():
        # A round of visits to all sites is one stretch of time, and a batch is not.
        by_time = levels[np.lexsort((levels, times[rows]))]
        return bool(np.count_nonzero(np.diff(by_time)) <= 1.2 * levels.max())
    if not (follows & crosses).any():
        return False
    return bool(likeness[follows & crosses].mean() >= 0.7 * likeness[follows & ~crosses].mean())


def suffices(overall: Drift, in_sites: Drift, samples: Samples) -> bool:
    """Whether the target is one series that all sites share, as the weather is."""
    moments = numbered(np.nan_to_num(overall.order.times))
    between_sites = np.square(centred_within(samples.outcome, moments)).mean(axis=0).sum()
    is_shared = between_sites <= samples.outcome.var(axis=0).sum() / 4
    return bool(is_shared and overall.target >= 0.7 * in_sites.target)


def completed(times: np.ndarray) -> np.ndarray:
    """An unknown time becomes that of the sample before it in the order of IDs."""
    return pd.Series(times).ffill().bfill().to_numpy(copy=True)
