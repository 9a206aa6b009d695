"""Sheets with samples in columns and rows of variables above the taxa, as LEfSe takes them."""

from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from taxasift.io import names as known
from taxasift.io.community import Remarks
from taxasift.io.names import is_named, looks_like
from taxasift.io.orientation import Clues
from taxasift.io.sheets.cells import Cells
from taxasift.io.sheets.header import Sheet, split_header, without_remarks
from taxasift.spec.sources import SourceFile

_MOST_VARIABLES = 2000
_STUDY = "(study|dataset|cohort|project)(name|id)?"


def split_variables(
    cells: Cells, file: SourceFile, clues: Clues, remarks: Remarks
) -> tuple[Sheet, pd.DataFrame] | None:
    """The counts under a header of sample IDs, and the variables by those IDs."""
    if cells.has_header or file.samples_in == "rows":
        return None
    cells = without_remarks(cells)
    if not (n_top := _n_variables(cells, file)):
        return None
    top = cells.rows(slice(0, n_top))
    text = top.text()
    # R leaves out the cell above the IDs.
    if top.lengths[0] == cells.lengths[n_top] - 1 and n_top > 1 and top.lengths[1] > top.lengths[0]:
        text[0] = np.roll(text[0], 1)
    width = int(np.flatnonzero((text != "").any(axis=0))[-1]) + 1
    variables = pd.DataFrame(text[:, 1:width].T, columns=text[:, 0], dtype=object)
    # A column of taxonomy has no values in the rows of variables.
    is_sample = ~is_named(text[:, 1:width].ravel(), f"{known.TAXONOMY}|{known.ABOUT_A_TAXON}")
    is_sample = is_sample.reshape(n_top, -1).all(axis=0) | (
        (text[:, 1:width] != "").sum(axis=0) > 1
    )
    is_sample &= (text[:, 1:width] != "").any(axis=0)
    variables, names = variables[is_sample], text[:, 1:width].T.sum(axis=1)

    rows = _id_rows(variables, file, clues)
    if rows:
        ids = list(map(";".join, variables.iloc[:, rows].to_numpy()))
    elif not clues.sample_ids:
        ids = numbered_samples(len(variables), file, remarks)
    else:
        return None
    names[is_sample] = ids
    header = ["taxon", *names, *[""] * (cells.codes.shape[1] - width)]
    body = cells.rows(slice(n_top, None)).with_first(header, axis=0)
    is_kept = variables.columns != ""
    is_kept[rows if len(rows) == 1 and not file.id_column else []] = False
    variables = variables.loc[:, is_kept].set_axis(pd.Index(ids, dtype=str))
    sheet = split_header(replace(body, lengths=np.append(width, body.lengths[1:])), file, top=0)
    return sheet, variables[~variables.index.duplicated()]


def numbered_samples(n_samples: int, file: SourceFile, remarks: Remarks) -> list[str]:
    """Named after the file too, so that the samples of several files stay distinct."""
    stem = PurePath(file.member or file.path).name.partition(".")[0]
    ids = [f"{stem}_{at + 1:0{len(str(n_samples))}}" for at in range(n_samples)]
    remarks.notes.append(f"{file.name} has no sample IDs, so they were numbered from {ids[0]!r}.")
    return ids


def _n_variables(cells: Cells, file: SourceFile) -> int:
    """How many rows reach down to the last one of words. A plain header alone counts as none."""
    head = cells.rows(slice(0, _MOST_VARIABLES))
    if head.codes.shape[1] < 3 or len(head.lines) < 2:
        return 0
    labels = head.column(0).to_pylist()
    n_words = head.count(head.texts.is_word, axis=1) - head.texts.is_word[head.column_codes(0)]
    n_numbers = head.count(head.texts.is_number, axis=1)
    is_taxon = looks_like(labels, f"{known.TAXON_LIKE}|{known.UNIT}")
    first_taxon = int(is_taxon.argmax())
    has_style = first_taxon > 0 and is_taxon[first_taxon:].mean() > 0.5
    # Taxonomy puts a few words into every row.
    usual = np.median(n_words[first_taxon:] if has_style else n_words)
    is_words = n_words > usual + (0 if has_style else n_numbers)
    if has_style:
        is_words[first_taxon:] = False
        is_words &= ~looks_like(labels, known.LEFTOVER)
    else:
        is_words &= np.cumsum(is_words & np.append(False, ~is_words[:-1])) <= 3 * is_words[0]
        is_words[100:] = False
    named = [labels.index(name) for name in file.id_column if name in labels[: first_taxon or 100]]
    n_top = max([*np.flatnonzero(is_words), *named], default=-1) + 1
    if not 0 < n_top < len(head.lines):
        return 0
    is_full = head.rows(slice(0, n_top)).count(head.texts.is_filled, axis=1) > head.lengths[-1] / 2
    first = head.rows([int(is_full.argmax())]).text()[0]
    values = first[1:][first[1:] != ""]
    # A class or a site, where IDs would be distinct.
    is_variable = bool(first[0]) and not is_named(first[:1], known.ANY_ID)[0]
    is_variable &= 2 * len(set(values)) <= len(values) and len(values) > 3
    n_full = np.count_nonzero(is_full & is_words[:n_top])
    is_chosen = len(file.id_column) == len(named) > 0 and (len(named) > 1 or named[0] > 0)
    return n_top if is_variable or is_chosen or (has_style and n_full > 1) else 0


def _id_rows(variables: pd.DataFrame, file: SourceFile, clues: Clues) -> list[int]:
    """The rows that identify the samples, if any do."""
    labels = variables.columns.tolist()
    if file.id_column and set(file.id_column) <= set(labels):
        return [labels.index(name) for name in file.id_column]
    rows = [values.tolist() for _, values in variables.items()]
    is_distinct = [len(set(row) - {""}) == len(row) for row in rows]
    is_id = is_named(labels, f"{known.ANY_ID}|")
    is_text = [not looks_like(row, r"[-+\d.,]*$").all() for row in rows]
    offered = [
        at for at in range(len(rows)) if is_id[at] or (is_distinct[at] and (is_text[at] or not at))
    ]
    n_known = {at: len(clues.known_samples(rows[at])) for at in offered}
    offered = [at for at in offered if n_known[at] or 2 * len(set(rows[at])) > len(rows[at])]
    if not (offered := [at for at in offered if n_known[at] or is_id[at] or is_text[at]]):
        return []
    best = max(
        offered,
        key=lambda at: (n_known[at], is_id[at] and bool(labels[at]) and at < 12, is_distinct[at]),
    )
    # Studies that were merged may have used the same IDs.
    for study in np.flatnonzero(is_named(labels, _STUDY)).tolist():
        pairs = set(zip(rows[study], rows[best], strict=True))
        if not is_distinct[best] and not n_known[best] and len(pairs) == len(variables):
            return [study, best]
    return [best]
