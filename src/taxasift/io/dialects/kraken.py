"""Reports in Kraken's layout, which Bracken, Centrifuge and KrakenUniq write too.

Kraken's have no header: a percentage, the reads of the clade, the reads of the taxon itself, two
optional columns of minimizers, a rank code, a taxonomy ID, and the name, indented by its depth.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from taxasift.errors import InputError
from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Columns, Page, described
from taxasift.io.names import LETTER_OF_RANK, rank_named

_LINE = re.compile(
    r"\t*[\d.,%]+((?:\t\d[\d.,E+]*){2,})\t(?:[URDKPCOFGS]\d*|-)\t[\d.E+]+\t[^\t]+\t*"
)


def read(page: Page) -> RawTable | None:
    if columns := page.under("reads", "taxreads", "rank", "taxid", "taxname"):
        taxa = clades(columns, "rank", "taxid", "taxname")
        return replace(columns.report("reads", taxa), is_stacked=True)
    fits = {row: _LINE.fullmatch("\t".join(texts)) for row, texts in page.head.items()}
    if (top := next((row for row, fit in fits.items() if fit), None)) is None:
        return None
    n_counts = fits[top][1].count("\t")  # type: ignore[index]
    if n_counts not in (2, 4):
        raise InputError(
            f"{page.file} combines Kraken reports, but has no header to name their samples. "
            "Give the reports themselves as `counts`."
        )
    page.file.refuse(["id_column"])
    body = page.cells.rows(slice(top, None))
    body = body.rows(np.flatnonzero(page.data_rows(body)))
    margin = next(at for at, text in enumerate(page.head[top]) if text)
    names = [""] * margin + ["percent", "reads", "direct", "minimizers", "distinct"][: n_counts + 1]
    columns = Columns([*names, "rank", "taxid", "name"], body, page.file)
    taxa = clades(columns, "rank", "taxid", "name")
    return replace(columns.report("reads", taxa), is_stacked=True)


def clades(columns: Columns, rank: str, taxid: str, name: str) -> pd.DataFrame:
    """Each row's rank and lineage. A row belongs to the nearest one above it that is less deep."""
    columns.refuse_short_rows(columns.position(name) + 1)
    names, ranks = columns.texts(name), list(map(rank_named, columns.texts(rank)))
    depths = columns.body.texts.indents[columns.body.column_codes(columns.position(name))].tolist()
    if not any(depths):
        # A spreadsheet has trimmed the names, so the order of the ranks must do.
        place = {rank: at for at, rank in enumerate(LETTER_OF_RANK)}
        depths = [place.get(rank, len(place)) for rank in ranks]
    lineages, above = [], [(-1, "")]
    for at, (depth, text) in enumerate(zip(depths, names, strict=True)):
        while above[-1][0] >= depth:
            above.pop()
        lineage = above[-1][1]
        if letter := LETTER_OF_RANK.get(ranks[at]):
            # NCBI has clades of one rank inside another, which would count their reads twice.
            if f"|{letter}__" in lineage:
                ranks[at] = ""
            else:
                lineage += f"|{letter}__{text}"
        above.append((depth, lineage))
        lineages.append(lineage[1:])
    return described(names, taxid=columns.texts(taxid), rank=ranks, lineage=lineages)
