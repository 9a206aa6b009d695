"""Kernels that copy a node's share of a list of entries to the free end of the same array."""

import numpy as np
from numba import int64, uint64

from taxasift.trees.entries import (
    COLUMN_SHIFT,
    ROW_BITS,
    ROW_MASK,
    SIDE_SHIFT,
    SPAN_MASK,
    SPAN_SHIFT,
    inner_kernel,
)


@inner_kernel
def random_bits(state: np.ndarray) -> int:
    """32 bits from a 64-bit congruential generator, whose state is not shared between threads."""
    state[0] = state[0] * uint64(6364136223846793005) + uint64(1442695040888963407)
    return int64(state[0] >> uint64(32))


@inner_kernel
def value_of(entry: int, values: np.ndarray, origins: np.ndarray) -> float:
    origin = origins[uint64(entry >> COLUMN_SHIFT)]
    return float(values[uint64(origin + (entry >> ROW_BITS & ROW_MASK))])


@inner_kernel
def copy_members(entries: np.ndarray, first: int, end: int, to: int, member: np.ndarray) -> int:
    """Copy the entries of the node's rows, and return where the copy ends."""
    for i in range(uint64(first), uint64(end)):
        entry = entries[i]
        entries[uint64(to)] = entry
        to += member[entry & ROW_MASK]
    return to


@inner_kernel
def index_columns(entries: np.ndarray, first: int, end: int, spans: np.ndarray, to: int) -> int:
    """Write one span for each column in a list, and return where the spans end."""
    previous, start = -1, first
    to -= 1
    for i in range(first, end):
        column = entries[uint64(i)] >> COLUMN_SHIFT
        to += column != previous
        start = i if column != previous else start
        spans[uint64(to)] = start << SPAN_SHIFT | i + 1
        previous = column
    return to + 1


@inner_kernel
def draw_columns(
    entries: np.ndarray,
    spans: np.ndarray,
    wanted: int,
    to: int,
    member: np.ndarray,
    n_rows: int,
    random_cuts: bool,
    values: np.ndarray,
    origins: np.ndarray,
    cuts: np.ndarray,
    state: np.ndarray,
) -> int:
    """Copy the node's entries of random columns, and return where the copy ends.

    As in scikit-learn, constant columns count as drawn, but drawing goes on until one varies.
    With `random_cuts`, a column keeps only the prefix beyond a random cut, with its ranks erased
    so that this is the one split on offer.
    """
    start = to
    for drawn in range(len(spans)):
        if drawn >= wanted and to > start:
            break
        chosen = uint64(drawn + (random_bits(state) * (len(spans) - drawn) >> 32))
        span = spans[chosen]
        spans[chosen] = spans[drawn]
        spans[drawn] = span
        end = copy_members(entries, span >> SPAN_SHIFT, span & SPAN_MASK, to, member)
        if end - to == n_rows and (entries[to] ^ entries[end - 1]) >> ROW_BITS == 0:
            continue
        if not random_cuts or end == to:
            to = end
            continue

        negatives = end
        while negatives > to and entries[negatives - 1] >> SIDE_SHIFT & 1:
            negatives -= 1
        # Each side starts with its extreme. Without a side, the extreme is 0 or the other's end.
        high = low = 0.0 if end - to < n_rows else value_of(entries[end - 1], values, origins)
        if negatives > to:
            high = value_of(entries[to], values, origins)
        if negatives < end:
            low = value_of(entries[negatives], values, origins)
        cut = low + (high - low) * (random_bits(state) / 2.0**32)
        cuts[entries[to] >> COLUMN_SHIFT] = cut
        first, stop = (to, negatives) if cut >= 0 else (negatives, end)
        for i in range(uint64(first), uint64(stop)):
            if (value_of(entries[i], values, origins) > cut) != (cut >= 0):
                break
            entries[uint64(to)] = entries[i] & ~(ROW_MASK << ROW_BITS)
            to += 1
    return to
