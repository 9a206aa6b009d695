"""Numeric variables among the taxa. Left there, a copy of the target would predict itself."""

from dataclasses import replace

import numpy as np
import pandas as pd

from taxasift.errors import InputError, quote_some
from taxasift.io import names as known
from taxasift.io.community import RawTable, Remarks
from taxasift.io.identifiers import find_name
from taxasift.io.names import at_the_ends, is_named, looks_like
from taxasift.io.orientation import Clues
from taxasift.spec.sources import SourceFile, Sources

# People paste variables before or after the taxa, and no more than about this many.
_MARGIN = 30
# With fewer samples, the values of a column say nothing about its kind.
_LEAST_SAMPLES = 8
_LINEAGE_OR_SEQUENCE = known.LINEAGE_ID + "|[ACGTN]{30}|[0-9a-f]{32}"


def without_variables(
    table: RawTable, file: SourceFile, sources: Sources, clues: Clues, remarks: Remarks
) -> RawTable:
    """Move to the metadata what is plainly no taxon, and stop at what only may be none."""
    ids = table.taxa.index
    inside = table.samples.columns.tolist()
    listed = [find_name(name, [*inside, *ids], file) for name in sources.metadata_columns]
    is_styled = looks_like(ids, rf"{known.TAXON_LIKE}|{known.UNIT}|\d+$")
    is_open = ~is_styled
    if is_open.any():
        is_open[is_open] = ~_are_taxa(table, np.flatnonzero(is_open), sources, clues)
    is_variable = ids.isin(listed)
    if is_open.any():
        is_variable |= is_open & is_named(ids, known.VARIABLE)
        is_odd = _are_not_reads(table, is_open, is_variable)
        is_variable |= is_odd & at_the_ends(is_odd | is_variable | ~(is_open | is_styled))
        is_variable |= _beyond_the_whole(table, is_open | is_variable, is_variable)
        # Where most taxa are named in one style, other names at the ends may not be theirs.
        is_stray = is_open & ~is_variable
        are_few = 0 < is_stray.sum() <= _MARGIN
        if are_few and is_styled.mean() > 0.5 and at_the_ends(~is_styled)[is_stray].all():
            # Numbered taxa may stand beside named ones, but lineages and sequences do not.
            is_plain = looks_like(ids, _LINEAGE_OR_SEQUENCE).mean() > 0.5
            if is_plain or _are_codes_or_steady(table, is_stray)[is_stray].all():
                is_variable |= is_stray
            is_odd |= is_stray
        is_doubtful = (
            is_odd | _are_outside(is_variable) | _are_unlike_taxa(table, is_open, is_variable)
        )
        # A trained model ignores what it does not know.
        if not clues.taxa and len(doubtful := ids[is_doubtful & is_open & ~is_variable]):
            raise InputError(
                f"{file}: {quote_some(doubtful, 20)} may be variables, not taxa. List variables "
                "under `metadata_columns`, and taxa under `taxon_columns`."
            )
    if not is_variable.any():
        return table
    remarks.notes.append(f"Read as variables, not as taxa: {quote_some(ids[is_variable], 20)}.")
    entries = table.counts[:, np.flatnonzero(is_variable)].tocoo()
    text = np.full(entries.shape, "" if table.stores_zeros else "0", dtype=object)
    text[entries.coords] = [
        repr(v).removesuffix(".0").replace("nan", "") for v in entries.data.tolist()
    ]
    added = pd.DataFrame(text, columns=ids[is_variable], dtype=object)
    samples = pd.concat([table.samples.reset_index(drop=True), added], axis=1)
    table = replace(table, samples=samples.set_axis(table.samples.index))
    return table.take_taxa(np.flatnonzero(~is_variable))


def _are_taxa(table: RawTable, columns: np.ndarray, sources: Sources, clues: Clues) -> np.ndarray:
    """Which columns are taxa or totals by the settings, their lineage or their name."""
    ids = table.taxa.index[columns]
    ranks = table.taxa.iloc[columns, is_named(table.taxa.columns.astype(str), known.TAXONOMY)]
    is_taxon = ids.isin(sources.taxon_columns) | ids.isin(clues.known_taxa(ids))
    is_taxon |= (
        ids.isin(clues.classified) | (ranks.astype(object).fillna("") != "").any(axis=1).to_numpy()
    )
    is_taxon |= looks_like(ids, known.ORGANISM) & ~is_named(ids, known.VARIABLE)
    return is_taxon | is_named(ids, known.TOTAL)


def _are_not_reads(table: RawTable, is_open: np.ndarray, is_variable: np.ndarray) -> np.ndarray:
    """The few columns of decimals or negative numbers in a table of whole reads."""
    counts = table.counts
    is_odd = np.zeros(len(is_open), dtype=bool)
    is_cut = (counts.data > np.floor(counts.data)) | (counts.data < 0)
    if counts.shape[0] < _LEAST_SAMPLES or not 0 < is_cut.sum() <= _MARGIN * counts.shape[0]:
        return is_odd
    entries = counts.tocoo()
    n_cut, n_stored = (
        np.bincount(c, minlength=len(is_odd)) for c in (entries.col[is_cut], entries.col)
    )
    is_mixed = (n_cut > 0) & ~is_variable
    is_reads = (n_cut == 0) & (n_stored > 0)
    if (is_mixed & ~is_open).any() or is_reads.sum() < max(2 * is_mixed.sum(), 4):
        return is_odd
    # Shares that are all 0 or 100 are whole by chance.
    is_counted = n_stored[is_reads].sum() > n_stored[is_mixed].sum()
    return is_mixed & (3 * n_cut > n_stored) & is_counted


def _beyond_the_whole(table: RawTable, is_free: np.ndarray, is_variable: np.ndarray) -> np.ndarray:
    """The columns at the ends without which every sample has the same total, such as 100."""
    found, (n_samples, n_taxa) = np.zeros(len(is_free), dtype=bool), table.counts.shape
    most = min(_MARGIN, n_taxa // 2)
    first, last = (int(np.append(side[:most], False).argmin()) for side in (is_free, is_free[::-1]))
    if n_samples < _LEAST_SAMPLES or first + last == 0:
        return found
    counts = table.counts[:200].copy()
    counts.data = np.nan_to_num(counts.data)
    totals = counts @ ~is_variable
    ends = [np.arange(first), n_taxa - 1 - np.arange(last)]
    sums = [np.cumsum(counts[:, at].toarray() * ~is_variable[at], axis=1) for at in ends]
    before, after = (np.column_stack([np.zeros(len(totals)), part]) for part in sums)
    rest = totals[:, None, None] - before[:, :, None] - after[:, None, :]
    spread = np.ptp(rest, axis=0) / np.maximum(rest.mean(axis=0), 1e-300)
    is_constant = (spread < 2e-3) & (rest.min(axis=0) > 0.5)
    if spread[0, 0] > 5 * max(spread[is_constant].min(initial=1), 1e-3):
        sizes = np.add.outer(np.arange(first + 1), np.arange(last + 1))
        best = spread[is_constant].min(initial=0)
        fits = is_constant & (spread <= 2 * best + 1e-9) & (2 * sizes <= n_taxa)
        if fits.any():
            n_first, n_last = np.unravel_index(np.where(fits, sizes, n_taxa).argmin(), sizes.shape)
            found[ends[0][:n_first]] = found[ends[1][:n_last]] = True
    return found


def _are_outside(is_variable: np.ndarray) -> np.ndarray:
    """The columns between a variable and the nearer end of the table."""
    margin = min(_MARGIN, len(is_variable) // 3)
    is_outside = np.zeros(len(is_variable), dtype=bool)
    for side, outside in ((is_variable, is_outside), (is_variable[::-1], is_outside[::-1])):
        outside[: np.flatnonzero(side[:margin]).max(initial=0)] = True
    return is_outside


def _are_unlike_taxa(table: RawTable, is_open: np.ndarray, is_variable: np.ndarray) -> np.ndarray:
    """Lower-case words beside capitalised names, whose values are codes or hardly vary."""
    ids = table.taxa.index
    is_word = is_open & looks_like(ids, r"[a-z][a-z_ .]*\d?$")
    is_word &= at_the_ends(is_word | is_variable) & ~is_variable
    is_capital = looks_like(ids[~is_word & ~is_variable], r"\[?[A-Z]")
    if is_word.sum() > len(is_capital) or not is_word.any():
        return np.zeros(len(ids), dtype=bool)
    return _are_codes_or_steady(table, is_word) & (is_capital.mean() > 0.9)


def _are_codes_or_steady(table: RawTable, among: np.ndarray) -> np.ndarray:
    found = np.zeros(len(among), dtype=bool)
    if len(table.samples) >= _LEAST_SAMPLES and among.any():
        values = np.nan_to_num(table.counts[:, np.flatnonzero(among)].toarray())
        is_code = np.isin(values, range(10)).all(axis=0) & ((values > 0).mean(axis=0) > 0.2)
        found[among] = is_code | (values.std(axis=0) < 0.6 * values.mean(axis=0))
    return found
