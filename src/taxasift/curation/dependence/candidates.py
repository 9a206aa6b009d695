"""Everything that could tie samples together: columns, parts of IDs, and near-copies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform
from sklearn.metrics.pairwise import cosine_distances

from taxasift.curation.values import as_labels, without_missing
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
    *(f"^(?:[^0-9]*[0-9]+[^0-9]+){{{n}}}([0-9]+)" for n in (1, 2)),
    *(f"^(.+).{{{n}}}$" for n in (1, 2)),
    *(f"^(.{{1,{n}}})" for n in range(1, 9)),
)
# Respelling takes time for each distinct value, so longer lists are taken as they are written.
_MOST_RESPELT = 200

# Near-copies lie within this share of the distance to the nearest other sample.
_NEAR = 0.6
# A smaller gap will do if most samples have one that is wider than the spread of the next few
# distances. Along a gradient, however steep, few do.
_NEAR_ENOUGH, _NEXT_FEW = 0.9, 5
# As a share of the typical distance.
_UNRELATED = 0.6
_MOST_NEAR_COPIES = 30
_FEWEST_SETS = 5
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
    """Columns, the target's own ties, then stems of IDs, each unless it repeats an earlier one.

    Labels come before numbers, which may only be a reading taken once at each site.
    """
    seen = set()
    for candidate in _all_named(metadata, target):
        key = hash(candidate.levels.tobytes())
        if 0 < candidate.levels.max() < len(metadata) - 2 and key not in seen:
            seen.add(key)
            yield candidate


def _all_named(metadata: pd.DataFrame, target: str) -> Iterator[Candidate]:
    def rank(name: str) -> tuple[bool, bool, bool]:
        first = metadata[name].iloc[:20].tolist()
        has_fractions = any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", value) for value in first)
        return name == target, has_fractions, any(value[:1].isdigit() for value in first)

    for name in sorted(metadata.columns, key=rank):
        codes, distinct = pd.factorize(metadata[name])
        if 1 < len(distinct) < len(codes):
            yield _candidate("target" if name == target else "column", name, codes, distinct)
    ids = metadata.index.tolist()
    for pattern in _STEMS:
        if all(stems := parts_of_ids(ids, pattern)):
            levels = pd.factorize(np.array(stems, dtype=object))[0]
            if not _is_an_accident(ids, stems, levels):
                yield Candidate("pattern", pattern, levels, np.zeros(len(ids), dtype=bool))


def _is_an_accident(ids: list[str], stems: list[str], levels: np.ndarray) -> bool:
    """Large sets that cut a running number in two, or that only one kind of ID falls into."""
    sizes = np.bincount(levels)[levels]
    if (sizes == 1).all() or np.median(sizes[sizes > 1]) < 8:
        return False
    cuts = [
        stem[-1].isdigit() and name.startswith(stem) and name[len(stem) :][:1].isdigit()
        for name, stem in zip(ids[:1000], stems, strict=False)
    ]
    return bool(np.mean(cuts) > 0.5 or (sizes == 1).mean() > 0.25)


def _candidate(
    kind: Literal["column", "target"], name: str, codes: np.ndarray, distinct: pd.Index
) -> Candidate:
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
    n_gaps = min(_MOST_NEAR_COPIES, n_samples // _FEWEST_SETS) - 1
    if n_gaps < 1:
        return np.arange(n_samples)
    n_nearest = n_gaps + 1 + _NEXT_FEW
    distances = cosine_distances(profiles)
    np.fill_diagonal(distances, np.inf)
    nearest = np.argpartition(distances, n_nearest, axis=1)[:, :n_nearest]
    nearest = np.take_along_axis(nearest, np.take_along_axis(distances, nearest, 1).argsort(), 1)
    ranked = np.take_along_axis(distances, nearest, 1)
    inner, outer, further = ranked[:, :n_gaps], ranked[:, 1 : n_gaps + 1], ranked[:, -n_gaps:]

    is_wide = inner < _NEAR * outer
    is_sharp = (inner < _NEAR_ENOUGH * outer) & (inner * further < outer**2)
    sets = _linked(is_wide | is_sharp, nearest)
    sizes = np.bincount(sets)[sets]
    if (is_in := (sizes > 1) & (sizes <= n_gaps + 1)).mean() < 0.5:
        sets = _linked(is_wide, nearest)
    else:
        # The clear sets show how near a stranger comes, and so where the others end.
        own, stranger = (np.median(ranked[is_in, sizes[is_in] - back]) for back in (2, 1))
        # Where strangers can be close too, as in one habitat, that would join whole habitats.
        if stranger >= _UNRELATED * np.median(distances[::10]):
            tree = hierarchy.average(squareform(distances, checks=False))
            wider = hierarchy.fcluster(tree, (own + 7 * stranger) / 8, "distance") - 1
            sets = wider if np.bincount(wider).max() <= 2 * sizes.max() else sets
    return sets if (np.bincount(sets) > 1).sum() >= _FEWEST_SETS else np.arange(n_samples)


def _linked(is_gap: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """Link a sample to the neighbours before its last gap, if it comes before theirs too."""
    rows, places = np.nonzero(np.logical_or.accumulate(is_gap[:, ::-1], axis=1)[:, ::-1])
    links = sparse.csr_array(
        (np.ones(len(rows)), (rows, nearest[rows, places])), (len(nearest),) * 2
    )
    return connected_components(links.multiply(links.T), directed=False)[1]
