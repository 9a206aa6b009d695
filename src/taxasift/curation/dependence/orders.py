"""Orders in time along which both the communities and the target drift."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from taxasift.curation.dates import are_dates, dates_within, readings_of_dates
from taxasift.curation.dependence.resemblance import along_series
from taxasift.curation.dependence.samples import (
    Samples,
    level_means,
    numbered,
    powers_of_ranks,
    span_of,
    unit_rows,
)
from taxasift.curation.dependence.units import FALSE_ALARMS
from taxasift.curation.values import without_missing
from taxasift.matrices.projections import without
from taxasift.validation.units import deviations

_MOST_ROWS = 3000
_FEWEST_TIMES = 4
_FEWEST_VISITS = 2.5
_MOST_UNDATED = 0.2
_MOST_ID_NUMBERS = 3
_LEAST_DRIFT = 0.1
# A number that follows the target this closely is the target in other units.
_SAME_RANKS = 0.97
# Of the product of the two autocorrelations. Below it, a variance is wrong by under a tenth.
_LEAST_PRODUCT = 0.04
_TARGET_LEVEL = 0.05


@dataclass(frozen=True)
class Order:
    """`times` is NaN where unknown. An order without a `name` comes from the IDs.

    `is_scheduled` says that numbers are as evenly spread as only a schedule is.
    """

    name: str
    times: np.ndarray
    is_dated: bool
    is_scheduled: bool = False

    @property
    def is_clock(self) -> bool:
        return self.is_dated or self.is_scheduled


@dataclass(frozen=True)
class Drift:
    """Autocorrelations from one sampling time to the next."""

    order: Order
    community: float
    target: float


def find_orders(metadata: pd.DataFrame) -> Iterator[Order]:
    """Columns of dates or numbers, then the dates or numbers inside the IDs."""
    for name in sorted(metadata.columns):
        yield from _orders_of(name, metadata[name])
    ids = metadata.index.to_series().astype(object)
    if (dates := dates_within(ids)).all():
        yield from _orders_of("", dates)
    elif len(set(ids.str.count(r"\d+"))) == 1:
        numbers = ids.str.findall(r"\d+")
        for place in range(len(numbers.iloc[0]))[-_MOST_ID_NUMBERS:]:
            for order in _orders_of("", numbers.str[place]):
                yield replace(order, is_scheduled=False)


def _orders_of(name: str, values: pd.Series) -> Iterator[Order]:
    codes, distinct = pd.factorize(values)
    if len(distinct) < _FEWEST_TIMES:
        return
    text = pd.Series(distinct, dtype=object)
    is_dated = are_dates(without_missing(text[:30]))
    if is_dated:
        readings = [text.map(days).to_numpy(float) for days in readings_of_dates(text)]
        n_read = max(np.isfinite(days).sum() for days in readings)
        readings = [days for days in readings if np.isfinite(days).sum() == n_read]
    else:
        readings = [_as_numbers(text)]
    for times in (reading[codes] for reading in readings):
        moments, counts = np.unique(times[~np.isnan(times)], return_counts=True)
        if len(moments) >= _FEWEST_TIMES and np.isnan(times).mean() <= _MOST_UNDATED:
            is_even = len(moments) >= 20 and counts.var() <= counts.mean() / 10
            yield Order(name, times, is_dated, is_even and _has_even_steps(moments))


def _as_numbers(text: pd.Series) -> np.ndarray:
    """Numbers, or the places of labels that are all written alike: "week 2", "2024-W05"."""
    numbers = pd.to_numeric(text, errors="coerce").to_numpy(float)
    if np.isfinite(numbers).mean() > 0.5 or len(text) > _MOST_ROWS:
        return np.where(np.isfinite(numbers), numbers, np.nan)
    given = text[text.str.contains(r"\d")]
    if given.str.replace(r"\d+", "0", regex=True).str.casefold().nunique() != 1:
        return np.full(len(text), np.nan)
    parts = given.str.findall(r"\d{1,15}").map(lambda found: tuple(map(int, found)))
    places = parts.str[0] if len(parts.iloc[0]) == 1 else parts.rank(method="dense")
    return places.reindex(text.index).to_numpy(float)


def _has_even_steps(moments: np.ndarray) -> bool:
    steps = np.diff(moments)
    return bool(np.isclose(steps, np.median(steps), rtol=0.2).mean() >= 0.9)


def strongest_drift(samples: Samples, orders: list[Order], series: np.ndarray) -> Drift | None:
    """The order that both drift along most, within each of `series`. A clock is preferred."""
    drifts = [drift for order in orders if (drift := _drift(samples, order, series, len(orders)))]

    def merit(drift: Drift) -> tuple[bool, float]:
        order = drift.order
        return order.is_clock, drift.community * (1 + bool(order.name))

    return max(drifts, key=merit, default=None)


def _drift(samples: Samples, order: Order, series: np.ndarray, n_orders: int) -> Drift | None:
    series, times = _followed(series, order.times)
    rows = _in_order(series, times)
    cells = numbered(series[rows], times[rows])
    # Series side by side share their times, which running numbers and accessions do not.
    if series.any() and not order.is_clock and len(np.unique(times[rows])) > len(rows) / 2:
        return None
    firsts = rows[np.unique(cells, return_index=True)[1]]
    target = along_series(level_means(samples.outcome[rows], cells), series[firsts])
    if target.p_value > _TARGET_LEVEL or _restates_the_target(samples, order, rows):
        return None
    pooled = samples.take(rows).pooled(cells)
    terms = pooled.covariate_terms, pooled.target_terms
    community = along_series(without(pooled.profiles, span_of(*terms)), series[firsts])
    if (
        community.p_value > FALSE_ALARMS / n_orders
        or community.correlation < _LEAST_DRIFT * (1 if order.is_clock else 2)
        or community.correlation * target.correlation < _LEAST_PRODUCT
    ):
        return None
    if not order.is_clock:
        # Other numbers may measure a gradient such as age, which a smooth curve takes away.
        curves = np.hstack([*terms, powers_of_ranks(times[firsts], 3)])
        smooth = span_of(deviations(curves, numbered(series[firsts])))
        rough = along_series(without(pooled.profiles, smooth), series[firsts]).correlation
        # The means of many samples vary little, so a faint gradient would pass for a strong one.
        share = pooled.profiles.var(axis=0).sum() / samples.profiles[rows].var(axis=0).sum()
        if rough * share < _LEAST_DRIFT or rough < community.correlation / 3:
            return None
    return Drift(order, community.correlation, target.correlation)


def _restates_the_target(samples: Samples, order: Order, rows: np.ndarray) -> bool:
    if order.is_dated or samples.has_classes:
        return False
    return abs(stats.spearmanr(order.times[rows], samples.outcome[rows, 0])[0]) > _SAME_RANKS


def _followed(series: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Groups that were not followed through time become the points of one series."""
    if not series.any():
        return series, times
    n_visits = len(pd.DataFrame({"series": series, "times": times}).drop_duplicates())
    if n_visits >= _FEWEST_VISITS * (series.max() + 1):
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


def duration(levels: np.ndarray, times: np.ndarray | None) -> float:
    """The share of all times that a typical level with several samples spans."""
    moments = pd.Series(times).rank(pct=True).groupby(levels)
    spans = moments.transform("max") - moments.transform("min")
    return float(spans[np.bincount(levels)[levels] > 1].median())


def suffices(overall: Drift, in_sites: Drift, samples: Samples) -> bool:
    """Whether the target is one series that all sites share, as the weather is."""
    moments = numbered(np.nan_to_num(overall.order.times))
    between_sites = np.square(deviations(samples.outcome, moments)).mean(axis=0).sum()
    is_shared = between_sites <= samples.outcome.var(axis=0).sum() / 4
    return bool(is_shared and overall.target >= 0.7 * in_sites.target)


def completed(times: np.ndarray) -> np.ndarray:
    """An unknown time becomes that of the sample before it in the order of IDs."""
    return pd.Series(times).ffill().bfill().to_numpy(copy=True)
