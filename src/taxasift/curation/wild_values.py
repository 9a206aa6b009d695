"""Values of a numeric target that lie so far from the rest that they are probably mistakes."""

import re

import numpy as np
import pandas as pd

from taxasift.errors import InputError, quote_some

_FEWEST_SAMPLES = 10
# The gap that sets wild values apart, in ranges of the other values.
_GAP = 5
_GREAT_FACTOR = 50
_PLACEHOLDER = re.compile(r"-?9{2,}(\.9+)?|-9")


def refuse_wild_values(numbers: pd.Series, text: pd.Series, log: bool) -> None:
    values = numbers.to_numpy()
    if len(values) < _FEWEST_SAMPLES:
        return
    is_wild = _placeholders(values)
    scaled = np.log(values) if log else values
    # Wild values at the other end must not pass for the range of the rest.
    inner = np.sort(scaled)[[_most_wild(values), -1 - _most_wild(values)]]
    is_wild |= _far_above(np.maximum(scaled, inner[0] - _GAP * np.ptp(inner)), ~is_wild)
    is_wild |= _far_above(-scaled, ~is_wild)
    if not is_wild.any():
        return
    wild, rest = text[is_wild], numbers[~is_wild]
    others = f" (also {quote_some(wild.index[1:])})" * (len(wild) > 1)
    listed = ", ".join(map(repr, wild.unique()))
    raise InputError(
        f"Sample {wild.index[0]!r} has {wild.iloc[0]} in {text.name!r}{others}, while the rest lie "
        f"from {text[rest.idxmin()]} to {text[rest.idxmax()]}. Correct it, or set "
        f"`missing: [{listed}]` to drop it. If it is real, give the target `keep_extremes: true`."
    )


def _most_wild(values: np.ndarray) -> int:
    return max(len(values) // 10, min(3, len(values) // 5))


def _placeholders(values: np.ndarray) -> np.ndarray:
    """Runs of nines stand for "unknown" in old sheets, often in many samples."""
    nines = [value for value in np.unique(values) if _PLACEHOLDER.fullmatch(f"{value:.12g}")]
    is_nines = np.isin(values, nines)
    rest = values[~is_nines]
    if len(np.unique(rest)) < 3:
        return np.zeros(len(values), dtype=bool)
    gap = np.maximum(values - rest.max(), rest.min() - values)
    return is_nines & ((gap > 2 * np.ptp(rest)) | ((values < -9) & (rest.min() >= 0)))


def _far_above(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    ranked = np.sort(values[among])
    ends = np.arange(len(ranked) - _most_wild(ranked), len(ranked))
    for end in ends[ranked[ends] - ranked[ends - 1] > _GAP * (ranked[ends - 1] - ranked[0])]:
        rest = ranked[:end] - ranked[0]
        if len(np.unique(rest)) < 3:
            continue
        # In a long tail, such as that of concentrations, values grow by factors.
        reach = rest[-1] / np.median(rest[rest > 0])
        # Where most values are at the floor, the few others say little about the tail.
        reach = max(reach, 5 * (np.median(rest) == 0))
        factor = (ranked[end] - ranked[0]) / rest[-1]
        if reach < 3 or factor > min(reach**2, max(reach, _GREAT_FACTOR)):
            return among & (values >= ranked[end])
    return np.zeros(len(values), dtype=bool)
