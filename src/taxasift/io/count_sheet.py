"""Finding the IDs, the counts and what only describes them in a sheet."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from taxasift.errors import InputError, quote_some
from taxasift.io import names as known
from taxasift.io.cells import Cells
from taxasift.io.community import RawTable, Remarks
from taxasift.io.count_cells import is_count, to_counts
from taxasift.io.header import Sheet
from taxasift.io.identifiers import find_name, label_key
from taxasift.io.names import is_empty, is_named, looks_like
from taxasift.io.orientation import Clues, samples_are_rows
from taxasift.io.row_names import row_name_columns, row_numbers
from taxasift.spec.sources import SourceFile, Sources


def table_from_sheet(
    sheet: Sheet, file: SourceFile, sources: Sources, clues: Clues, remarks: Remarks
) -> RawTable:
    sheet, file = _with_ids_from_rows(sheet, file)
    sheet = _without_footnotes(sheet, file, remarks)
    number = is_count(sheet.body.texts)
    word = ~number & ~is_empty(sheet.body.texts)
    n_words, n_numbers = sheet.body.count(word, axis=0), sheet.body.count(number, axis=0)
    is_text = n_words > n_numbers
    id_columns = row_name_columns(sheet, is_text, file, clues)
    rows = _joined(sheet.body.columns(id_columns).text().T)
    # A row of units or remarks has neither an ID nor a number.
    if (is_remark := rows.isin(["", "-"]) & (sheet.body.count(number, axis=1) == 0)).any():
        sheet = Sheet(sheet.names, sheet.body.rows(np.flatnonzero(~is_remark)))
        rows = rows[~is_remark]
    others = np.delete(np.arange(len(sheet.names)), id_columns + row_numbers(sheet))
    columns = pd.Index(sheet.names[others], dtype=str)
    body, is_text = sheet.body.columns(others), is_text[others]
    if is_text.all() or rows.empty:
        raise InputError(
            f"{file} has no columns of counts; its header is {quote_some(sheet.names)}. Check "
            "that it is the count table, with commas, semicolons or tabs between its cells."
        )

    hint = _layout_hint(sheet.names[id_columns[0]], columns[is_text])
    if hint is None and file.data is not None:
        hint = bool(looks_like(rows[:2000], known.TAXON_LIKE).mean() <= 0.5)
    in_rows = samples_are_rows(rows, columns[~is_text], file, clues, hint)
    numeric = body.columns(np.flatnonzero(~is_text)) if is_text.any() else body
    in_row, in_column = numeric.count(number, axis=1), n_numbers[others]
    # A line with more than a few numbers is counts with faults, which must not be set aside.
    is_text_row = numeric.count(word, axis=1) > np.maximum(9 * in_row, 1)
    is_text &= (n_words[others] > 9 * in_column) | is_named(columns, known.TAXONOMY)
    if in_rows:
        aside_rows = _about_taxa(rows, _at_the_ends(is_text_row), in_row, clues)
        aside_columns = _about_samples(columns, is_text, body.columns, file, sources, clues)
    else:
        aside_rows = _about_samples(rows, is_text_row, body.rows, file, sources, clues)
        aside_columns = _about_taxa(columns, is_text, in_column, clues)
    for aside in (rows[aside_rows], columns[aside_columns]):
        if len(shown := aside[~is_named(aside, known.TAXONOMY)]):
            remarks.notes.append(f"Not read as counts: {quote_some(shown, 10)}.")

    row, column = np.flatnonzero(~aside_rows), np.flatnonzero(~aside_columns)
    about_rows = body.columns(np.flatnonzero(aside_columns)).rows(row).text()
    about_columns = body.rows(np.flatnonzero(aside_rows)).columns(column).text().T
    block = body.rows(row) if aside_rows.any() else body
    block = block.columns(column) if aside_columns.any() else block
    table = RawTable(
        to_counts(block, rows[row], columns[column], file, remarks),
        pd.DataFrame(about_rows, rows[row], columns[aside_columns], dtype=object),
        pd.DataFrame(about_columns, columns[column], rows[aside_rows], dtype=object),
    )
    return table if in_rows else table.transposed()


def _joined(parts: np.ndarray) -> pd.Index:
    """IDs from one or more rows of their parts."""
    ids = parts[0]
    for part in parts[1:]:
        ids = ids + ";" + part
    return pd.Index(np.where((parts != "").any(axis=0), ids, ""), dtype=str)


def _with_ids_from_rows(sheet: Sheet, file: SourceFile) -> tuple[Sheet, SourceFile]:
    """Where metadata rows stand above the counts, `id_column` may name some of those rows."""
    if all(name in sheet.names for name in file.id_column):
        return sheet, file
    body = sheet.body.with_first_rows(np.array([*sheet.above, sheet.names]))
    labels = body.columns([0]).text()[:, 0].tolist()
    if not set(file.id_column) <= set(labels):
        return sheet, file
    parts = body.rows([labels.index(name) for name in file.id_column]).text()
    names = _joined(parts).to_numpy(dtype=object)
    in_columns = {"id_column": [names[0]], "samples_in": "columns"}
    return Sheet(names, body), file.model_copy(update=in_columns)


def _without_footnotes(sheet: Sheet, file: SourceFile, remarks: Remarks) -> Sheet:
    body, width = sheet.body, len(sheet.names)
    if width < 2 or not (is_short := body.lengths < width).any():
        return sheet
    is_footnote = (body.lengths <= 1) & (
        np.arange(len(is_short)) > np.flatnonzero(body.lengths > 1).max(initial=0)
    )
    # A missing taxonomy at the end of a row moves no count.
    n_needed = width - int(is_named(sheet.names[::-1], known.TAXONOMY).argmin())
    if len(cut := np.flatnonzero((body.lengths < n_needed) & ~is_footnote)):
        raise InputError(
            f"{file}: row {body.lines[cut[0]]} has {body.lengths[cut[0]]} cells, but the header "
            f"has {width}. Fill in the missing cells, or export the table again."
        )
    if is_footnote.any():
        footnotes = body.rows(np.flatnonzero(is_footnote)).columns([0]).text()[:, 0]
        remarks.notes.append(f"Skipped below the counts: {quote_some(footnotes)}.")
    return Sheet(sheet.names, body.rows(np.flatnonzero(~is_footnote)))


def _layout_hint(corner: str, text_columns: pd.Index) -> bool | None:
    if is_named([corner], known.SAMPLE_ID)[0]:
        return True
    about_taxa = is_named([corner, *text_columns], f"{known.TAXON_ID}|{known.TAXONOMY}")
    return False if about_taxa.any() else None


def _at_the_ends(mask: np.ndarray) -> np.ndarray:
    """The runs of a mask that start at its first or stop at its last place."""
    return np.logical_and.accumulate(mask) | np.logical_and.accumulate(mask[::-1])[::-1]


def _about_taxa(
    names: pd.Index, is_text: np.ndarray, n_numbers: np.ndarray, clues: Clues
) -> np.ndarray:
    """Which of the lines that could be samples describe the taxa instead."""
    is_empty_rank = is_named(names, known.TAXONOMY) & (n_numbers == 0)
    aside = is_text | is_empty_rank | is_named(names, known.ABOUT_A_TAXON)
    return aside & ~names.isin(clues.known_samples(names.tolist()))


def _about_samples(
    names: pd.Index,
    is_text: np.ndarray,
    lines: Callable[[list[int]], Cells],
    file: SourceFile,
    sources: Sources,
    clues: Clues,
) -> np.ndarray:
    """Which of the lines that could be taxa are variables. As a taxon, a target would leak."""
    listed = [find_name(name, names, file) for name in sources.metadata_columns]
    aside = names.isin(listed)
    is_taxon = looks_like(names, known.TAXON_LIKE) | names.isin(clues.known_taxa(names))
    variables = {
        name.lower(): values for name, values in clues.variables.items() if not name.isdigit()
    }
    is_variable = names.str.lower().isin(list(variables)) & ~is_taxon
    # Amid the taxa, a genus that the metadata also names, as for qPCR, has other values there.
    for at in np.flatnonzero(is_variable & ~_at_the_ends(is_variable | is_text | aside)):
        values = set(map(label_key, lines([int(at)]).text().ravel())) - {"0"}
        shared = values.intersection(map(label_key, variables[names[at].lower()]))
        is_variable[at] = is_text[at] or 2 * len(shared) > len(values)
    aside |= is_variable
    if (is_text | aside).any() and is_taxon.sum() > (~is_text).sum() / 2:
        is_leftover = looks_like(names, "(?i)un(assigned|classified|known|mapped)|others?$")
        return aside | _at_the_ends(~is_taxon & (is_text | ~is_leftover))
    return aside | _at_the_ends((is_text & ~is_taxon) | aside)
