"""A row for each sample and taxon, as phyloseq's psmelt(), tidy exports and kaiju2table give."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from taxasift.errors import InputError, quote_some
from taxasift.io import names as known
from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Columns, Page, key_of
from taxasift.io.identifiers import find_name
from taxasift.io.sample_names import named_by_files

_SAMPLE = rf"{known.SAMPLE_ID}|file(name)?"
# The columns that may name the taxa, the likeliest first.
_TAXON = (
    "tax(on|a)name",
    known.TAXON_ID,
    f"{known.LINEAGE}|name|variable|function|pathway|gene|tax(onomy)?id",
    *reversed(known.RANKS),
)
# A wide table, with some samples listed twice, has many more columns that vary from row to row.
_MOST_OTHER_COLUMNS = 12


def read(page: Page) -> RawTable | None:
    chosen = re.escape(key_of(page.file.count_column or "")) or known.COUNT
    columns = page.under(_SAMPLE, "|".join([chosen, *_TAXON]))
    if not columns and not page.is_one_of_many:
        columns = page.under(chosen)
        if not columns and page.cells.codes.shape[1] == 3:
            columns = page.under(".+")
    if not columns or len(columns.names) < 3 or not len(columns.body.lines):
        return None
    is_wide = page.file.samples_in or page.clues.known_taxa(columns.names)
    if is_wide or known.looks_like(columns.names, known.TAXON_LIKE).any():
        return None
    texts = columns.body.texts
    is_text = columns.body.count(texts.is_word, 0) > columns.body.count(texts.is_number, 0)
    if (sample := _sample_column(columns, is_text, page)) is None:
        return None
    samples = columns.texts(sample)
    values = (
        _named(columns, *chosen.split("|")) if chosen == known.COUNT else _named(columns, chosen)
    )
    numeric = [at for at in np.flatnonzero(~is_text).tolist() if at != sample and columns.names[at]]
    values = [at for at in values if at in numeric] or (numeric if len(numeric) == 1 else [])
    # A sample's total may be called reads too, but is the same on all its rows.
    values.sort(key=lambda at: _is_constant(columns.texts(at), samples))
    if not values or (taxa := _taxa(columns, samples, is_text, {sample, values[0]})) is None:
        return None

    about: dict[str, dict[str, np.ndarray]] = {"sample": {}, "taxon": {}}
    varying: list[str] = []
    for at, name in enumerate(columns.names):
        if at in (sample, values[0]) or not name:
            continue
        text = columns.texts(at)
        of_sample, of_taxon = _is_constant(text, samples), _is_constant(text, taxa)
        is_about_taxon = re.fullmatch(f"{known.TAXONOMY}|{known.RANK}", columns.keys[at])
        if of_taxon and (is_about_taxon or not of_sample):
            about["taxon"][name] = text[~pd.Index(taxa).duplicated()]
        elif of_sample:
            about["sample"][name] = text[~pd.Index(samples).duplicated()]
        elif len(varying := [*varying, name]) > _MOST_OTHER_COLUMNS:
            return None
    page.remarks.notes.append(
        f"The table is long, and its counts are the column {columns.names[values[0]]!r}."
        + (f" Not read: {quote_some(varying, _MOST_OTHER_COLUMNS)}." if varying else "")
    )
    table = columns.pivoted(values[0], samples, taxa)
    described = pd.DataFrame(about["sample"], table.samples.index, dtype=object)
    declared = [name for name in columns.body.categorical if name in described]
    table = replace(
        table,
        samples=described.astype(dict.fromkeys(declared, "category")),
        taxa=pd.DataFrame(about["taxon"], table.taxa.index, dtype=object),
    )
    if columns.keys[sample].startswith("file"):
        return table.with_sample_ids(named_by_files(table.samples.index.tolist(), page.clues))
    return table


def _named(columns: Columns, *patterns: str) -> list[int]:
    keys = list(enumerate(columns.keys))
    return [at for pattern in patterns for at, key in keys if re.fullmatch(pattern, key)]


def _sample_column(columns: Columns, is_text: np.ndarray, page: Page) -> int | None:
    """The column whose values repeat, and which the metadata or its name shows to be samples."""
    named = _named(columns, _SAMPLE)
    n_known, repeating = {}, {}
    for at in dict.fromkeys([*named, *np.flatnonzero(is_text)[:50].tolist()]):
        distinct = pd.unique(columns.texts(at)).tolist()
        if len(distinct) <= 0.75 * len(columns.body.lines):
            repeating[at] = at in _named(columns, *_TAXON) or bool(page.clues.known_taxa(distinct))
            n_found = len(page.clues.known_samples(distinct))
            if at in named or (not named and 2 * n_found > len(distinct)):
                n_known[at] = n_found
    # New samples have no metadata, but theirs may be the only such column that holds no taxa.
    others = [at for at, holds_taxa in repeating.items() if not holds_taxa]
    is_new = page.clues.taxa or (len(columns.names) == 3 and not page.clues.sample_ids)
    is_plain = is_new and len(others) == 1 < len(repeating)
    return max(n_known, key=lambda at: n_known[at], default=others[0] if is_plain else None)


def _taxa(
    columns: Columns, samples: np.ndarray, is_text: np.ndarray, taken: set[int]
) -> np.ndarray | None:
    """Each row's taxon: from the first column, or else the ranks, that no sample repeats."""
    file = columns.file
    choices = [[at] for at in _named(columns, *_TAXON) if at not in taken]
    if len(ranks := _named(columns, *known.RANKS)) > 1:
        choices.append(ranks)
    if file.id_column:
        choices = [[columns.names.index(find_name(n, columns.names, file)) for n in file.id_column]]
    is_named = bool(choices)
    repeated = None
    for parts in choices or [[at] for at in np.flatnonzero(is_text).tolist() if at not in taken]:
        taxa = columns.joined(parts)
        if _is_constant(taxa, samples):
            continue
        is_repeat = pd.MultiIndex.from_arrays([samples, taxa]).duplicated()
        if not is_repeat.any():
            return taxa
        repeated = repeated or (int(is_repeat.argmax()), taxa)
    if repeated and is_named:
        at, taxa = repeated
        raise InputError(
            f"{file}: row {columns.body.lines[at]} lists {quote_some([taxa[at]])} for the sample "
            f"{samples[at]!r} again. Keep one row for each sample and taxon, or name the columns "
            "that tell the taxa apart with `id_column`."
        )
    return None


def _is_constant(values: np.ndarray, within: np.ndarray) -> bool:
    groups, codes = pd.factorize(within)[0], pd.factorize(values)[0]
    last = np.zeros(groups.max() + 1, codes.dtype)
    last[groups] = codes
    return bool((last[groups] == codes).all())
