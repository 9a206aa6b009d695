"""Removing a row or column of totals, which would count every read twice."""

import numpy as np

from taxasift.io.community import RawTable, Remarks
from taxasift.io.names import TAXON_LIKE, TOTAL, is_named, looks_like
from taxasift.io.orientation import Clues


def without_totals(table: RawTable, kinds: list[str], clues: Clues, remarks: Remarks) -> RawTable:
    for kind in kinds:
        ids = table.samples.index if kind == "sample" else table.taxa.index
        is_total = is_named(ids, TOTAL)
        is_sum = np.isin(np.arange(len(ids)), _sums_of_the_rest(table, kind))
        # A sample that the metadata describes, or a taxon of the trained model, needs both signs.
        known = clues.known_samples if kind == "sample" else clues.known_taxa
        if not (is_total | is_sum).any():
            continue
        is_known = ids.isin(known(ids.tolist()))
        is_total = np.where(is_known, is_total & is_sum, is_total | is_sum)
        if is_total.any():
            remarks.leave_out(kind, ids[is_total], "a total")
            names = ", ".join(map(repr, ids[is_total]))
            remarks.notes.append(f"{names} was read as a total, not as a {kind}.")
            take = table.take_samples if kind == "sample" else table.take_taxa
            table = take(np.flatnonzero(~is_total))
    return table


def _sums_of_the_rest(table: RawTable, kind: str) -> list[int]:
    """The first or last line, whatever its name, if it is the sum of all the others."""
    lines, ids = (table.counts, table.samples.index)
    if kind == "taxon":
        lines, ids = table.counts.T, table.taxa.index
    if len(ids) < 4:
        return []
    totals = lines @ np.ones(lines.shape[1])
    for at in (len(ids) - 1, 0):
        if not np.isclose(2 * totals[at], totals.sum(), rtol=1e-5, atol=0):
            continue
        line, sums = lines[at : at + 1].toarray()[0], lines.sum(axis=0)
        # ASV_1 is a taxon whatever it equals, and the top of a stack of ranks is a rank.
        if np.count_nonzero(line) > 2 and np.allclose(2 * line, sums, rtol=1e-6, atol=0):
            return [] if looks_like([ids[at]], TAXON_LIKE)[0] else [at]
    return []
