"""IDs are text. Two match if they are the same, or if R would rewrite one into the other."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from taxasift.errors import InputError, quote_some, suggest

_NOT_IN_R_NAME = re.compile(r"[^\w.]")
_R_NAME_START = re.compile(r"[^\W\d_]|\.(?!\d)")


def composed(text: str) -> str:
    """One spelling of accents, whether Windows or macOS wrote them."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def as_ids(names: Iterable[object]) -> pd.Index:
    return pd.Index([composed(str(name).strip()) for name in names], dtype=str)


def folded(text: str) -> str:
    """What remains the same when letter case or spacing differs."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def label_key(label: str) -> str:
    """What two spellings of one label share. 1.0 is the code 1, but 1.10 is not 1.1."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", folded(label))


def r_name(text: str) -> str:
    """What R's `make.names` makes of a name."""
    return _NOT_IN_R_NAME.sub(".", text if _R_NAME_START.match(text) else "X" + text)


def loose_name(text: str) -> str:
    """What stays the same when a pipeline changes letter case, or a dash into an underscore."""
    return re.sub(r"[\s_.-]", "_", text.casefold())


def match_loosely(wanted: Iterable[str], offered: Iterable[str]) -> np.ndarray:
    """As `match_ids` by loose names, but nothing matches if those would merge two IDs."""
    sides = [list(wanted), list(offered)]
    loose = [list(map(loose_name, ids)) for ids in sides]
    if any(len(set(keys)) < len(set(ids)) for keys, ids in zip(loose, sides, strict=True)):
        return np.full(len(sides[0]), -1)
    return match_ids(*loose)


def match_ids(wanted: Iterable[str], offered: Iterable[str]) -> np.ndarray:
    """For each wanted ID, its first position among the offered ones, or -1."""
    wanted, offered = list(wanted), list(offered)
    position_of = {name: at for at, name in reversed(list(enumerate(offered))) if name}
    positions = np.array([position_of.get(name, -1) for name in wanted], dtype=np.intp)
    unmatched = np.flatnonzero(positions < 0)
    if not len(unmatched) or not (spare := position_of.keys() - set(wanted)):
        return positions
    # An ID that matched exactly still counts as a rival: R numbers names that would collide.
    offers = Counter(map(r_name, position_of))
    wants = Counter(map(r_name, set(wanted)))
    spare_by_r_name = {r_name(name): name for name in spare}
    for at in unmatched:
        key = r_name(wanted[at])
        other = spare_by_r_name.get(key)
        if wanted[at] and other and offers[key] == wants[key] == 1 and key in (wanted[at], other):
            positions[at] = position_of[other]
    return positions


def refuse_duplicates(ids: pd.Index, kind: str, file: object, fix: str) -> None:
    if not ids.is_unique:
        repeated = ids[ids.duplicated()].unique()
        raise InputError(
            f"{file} repeats {len(repeated)} of its {kind} IDs: {quote_some(repeated)}. {fix}"
        )


def find_name(wanted: str, names: Iterable[str], where: object) -> str:
    """The column that a setting means, even if its letter case or spacing differs."""
    names = list(names)
    if (found := same_name(wanted, names)) is None:
        raise InputError(f"{where} has no column {wanted!r}. {suggest(wanted, names)}")
    return found


def same_name(wanted: str, names: list[str]) -> str | None:
    for key in (str, folded, lambda name: folded(r_name(name))):
        sought = key(wanted)
        if len(found := [name for name in names if key(name) == sought]) == 1:
            return found[0]
    return None


def shared_endings(ids: list[str]) -> list[str]:
    """Patterns that cut off an ending that most IDs share, such as _profile; the shortest first."""
    ids = ids[:50]
    # Illumina's sample number differs from one ID to the next.
    endings = Counter(
        re.sub(r"_S\d+(?![^\W_])", r"_S\\d+", re.escape(name[mark.start() :]))
        for name in ids
        if len(name) < 200
        for mark in re.finditer(r"[._ -](?=.*[A-Za-z])", name)
    )
    shared = [ending for ending, n in endings.items() if n > max(len(ids) / 2, 1)]
    return [f"^(.+){ending}$" for ending in sorted(shared, key=len)]


def parts_of_ids(ids: Iterable[str], pattern: str) -> list[str]:
    """The first bracketed part of each ID's match, or all of the match, or "" without one."""
    compiled = re.compile(pattern)
    matches = (compiled.search(name) for name in ids)
    return [(match[min(compiled.groups, 1)] or "") if match else "" for match in matches]
