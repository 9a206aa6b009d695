"""Finding the metadata column that holds the table's sample IDs."""

import numpy as np
import pandas as pd

from taxasift.errors import InputError, quote_some
from taxasift.io.identifiers import loose_name, match_ids, match_loosely, r_name
from taxasift.io.names import ANY_ID, SAMPLE_ID, is_named


def best_id_column(
    candidates: dict[str, list[str]], samples: list[str], file: object
) -> tuple[str, pd.Index, np.ndarray]:
    """The column's name, its IDs, and each sample's position in it or -1."""
    for match, key in ((match_ids, r_name), (match_loosely, loose_name)):
        wanted = set(map(key, samples))
        positions = {
            name: match(samples, ids)
            for name, ids in candidates.items()
            if not wanted.isdisjoint(map(key, ids))
        }
        if any((found >= 0).any() for found in positions.values()):
            break
    n_found = {name: int((found >= 0).sum()) for name, found in positions.items()}
    first = next(iter(candidates))
    both_sides = (
        f"Its column {first!r} has {quote_some(candidates[first], 3)}, "
        f"and the table has {quote_some(samples, 3)}"
    )
    if not any(n_found.values()):
        raise InputError(
            f"{file} shares no sample IDs with the count table. {both_sides}. Spell the IDs "
            "alike, or cut the table's with `id_pattern`. If the IDs are "
            "its header, give the file as {path: ..., samples_in: columns}."
        )

    # A column of row numbers or ages can match numbered samples as well as their IDs do.
    rivals = [name for name in n_found if 2 * n_found[name] > max(n_found.values())]
    named = _named(rivals, SAMPLE_ID) or _named(rivals, ANY_ID)
    best = max(named or rivals, key=lambda name: n_found[name])
    is_found = positions[best] >= 0
    for rival in named or rivals:
        disagrees = (positions[rival] != positions[best]) & is_found & (positions[rival] >= 0)
        if disagrees.any() and n_found[rival] >= 0.9 * n_found[best]:
            raise InputError(
                f"{file}: both {best!r} and {rival!r} could hold the sample IDs, and they "
                "disagree. Give the file as {path: ..., id_column: NAME}."
            )
    is_numbered = all(samples[at].isdigit() for at in np.flatnonzero(is_found))
    others_named = set(_named(list(candidates), SAMPLE_ID)) - {best}
    is_unlikely = others_named or (best != first and n_found[best] < 0.9 * len(samples))
    if is_numbered and not named and is_unlikely:
        raise InputError(
            f"{file}: only the numbers in {best!r} match sample IDs, perhaps by chance. "
            f"{both_sides}. Spell the IDs alike, or set `id_column`."
        )
    return best, pd.Index(candidates[best], dtype=str), positions[best]


def _named(names: list[str], pattern: str) -> list[str]:
    return [name for name, fits in zip(names, is_named(names, pattern), strict=True) if fits]
