"""Everything that could tie samples together: columns, parts of IDs, and near-copies."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from taxasift.curation.values import as_labels, numeric_share, without_missing
from taxasift.io.identifiers import parts_of_ids

_GAP, _FIELD = "[-_. :]", "[^-_. :]"
# The plainest first, since of patterns that part the samples alike only the first is kept.
_STEMS = (
    f"^({_FIELD}+)",
    f"^(.+?)(?:{_GAP}{_FIELD}*)?$",
    f"^(?:{_FIELD}*{_GAP})?(.+)",
    *(f"^({_FIELD}+(?:{_GAP}+{_FIELD}+){{0,{n}}})" for n in (1, 2, 3)),
    *(f"^(?:{_FIELD}+{_GAP}+){{{n}}}({_FIELD}+)" for n in (1, 2, 3, 4)),
    f"({_FIELD}+)$",
    "^([^0-9]*[0-9]+|.+)",
    "^(.+?)[0-9]*$",
    "^(.+?)[A-Za-z]*$",
    "^(.+?)(?:[^0-9]+[0-9]+)?$",
    "^([^0-9]+)",
    "([0-9]+)",
    "([0-9]+)[^0-9]*$",
    *(f"^(.+).{{{n}}}$" for n in (1, 2)),
    *(f"^(.{{1,{n}}})" for n in range(1, 9)),
)
# Respelling takes time for each distinct value, so longer lists are taken as they are written.
_MOST_RESPELT = 2000

# Near-copies lie within this share of the squared distance to the nearest other sample.
_NEAR = 0.6
_MOST_NEAR_COPIES = 12
_BLOCK = 2500


@dataclass(frozen=True)
class Candidate:
    """A way to part the samples. One that lacks a value is a level of its own.

    `name` is a column or a pattern, and `levels` are numbered from 0 in order of appearance.
    """

    kind: Literal["column", "target", "pattern", "near-copies"]
    name: str
    levels: np.ndarray
    is_missing: np.ndarray


def named_candidates(metadata: pd.DataFrame, target: str) -> Iterator[Candidate]:
    """The likeliest names first: labels, then numbers, the target's own ties, and stems of IDs."""
    seen = set()
    for candidate in _all_named(metadata, target):
        key = hash(candidate.levels.tobytes())
        if 0 < candidate.levels.max() < len(metadata) - 2 and key not in seen:
            seen.add(key)
            yield candidate


def _all_named(metadata: pd.DataFrame, target: str) -> Iterator[Candidate]:
    def rank(name: str) -> tuple[bool, float, str]:
        first = without_missing(metadata[name].iloc[:20].astype(object))
        return name == target, numeric_share(first) + first.str.contains(r"\.\d").mean(), name

    for name in sorted(metadata.columns, key=rank):
        yield _candidate("target" if name == target else "column", name, metadata[name])
    ids = metadata.index.tolist()
    for pattern in _STEMS:
        if all(stems := parts_of_ids(ids, pattern)):
            levels = pd.factorize(np.array(stems, dtype=object))[0]
            yield Candidate("pattern", pattern, levels, np.zeros(len(ids), dtype=bool))


def _candidate(kind: Literal["column", "target"], name: str, values: pd.Series) -> Candidate:
    codes, distinct = pd.factorize(values)
    commonest = np.argsort(-np.bincount(codes), kind="stable")
    checked = commonest if len(distinct) <= _MOST_RESPELT else commonest[:20]
    labels = as_labels(without_missing(pd.Series(distinct[checked], dtype=object))).to_numpy()
    is_missing = np.isin(codes, checked[labels == ""])
    respelt = np.arange(len(distinct)) + len(distinct)
    respelt[checked] = pd.factorize(labels)[0]
    levels = np.where(is_missing, -1 - np.arange(len(codes)), respelt[codes])
    return Candidate(kind, name, pd.factorize(levels)[0], is_missing)


def near_copies(profiles: np.ndarray) -> Candidate:
    """Small sets of samples that are all far closer to each other than to any other sample."""
    levels = np.concatenate(
        [
            rows[0] + _isolated_sets(profiles[rows])
            for rows in np.array_split(np.arange(len(profiles)), len(profiles) // _BLOCK + 1)
        ]
    )
    return Candidate("near-copies", "", pd.factorize(levels)[0], np.zeros(len(levels), dtype=bool))


def _isolated_sets(profiles: np.ndarray) -> np.ndarray:
    n_samples = len(profiles)
    most = min(_MOST_NEAR_COPIES, n_samples // 6)
    if most < 2:
        return np.arange(n_samples)
    lengths = np.square(profiles).sum(axis=1)
    distances = np.maximum(lengths + lengths[:, None] - 2 * profiles @ profiles.T, 0)
    np.fill_diagonal(distances, np.inf)
    nearest = np.argpartition(distances, most, axis=1)[:, :most]
    nearest = np.take_along_axis(nearest, np.take_along_axis(distances, nearest, 1).argsort(), 1)
    ranked = np.take_along_axis(distances, nearest, 1)
    is_gap = ranked[:, :-1] < _NEAR * ranked[:, 1:]
    # The neighbours before a sample's last gap, if it is among theirs too.
    rows, places = np.nonzero(np.logical_or.accumulate(is_gap[:, ::-1], axis=1)[:, ::-1])
    links = sparse.csr_array((np.ones(len(rows)), (rows, nearest[rows, places])), distances.shape)
    return connected_components(links.multiply(links.T), directed=False)[1]
