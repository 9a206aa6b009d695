"""Sheets in which mothur, MetaPhlAn, Bracken and KrakenTools put other numbers beside counts."""

from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from taxasift.errors import InputError, quote_some, suggest
from taxasift.io.community import Remarks
from taxasift.io.header import Sheet
from taxasift.io.names import RANK_OF_LETTER, is_named
from taxasift.spec.sources import SourceFile

_MOTHUR_SIZE = "num(otu|asv|phylo(type)?)s"


def plain_sheet(sheet: Sheet, file: SourceFile, rank: str | None, remarks: Remarks) -> Sheet:
    """Reduce a known layout to IDs and counts; any other sheet passes unchanged."""
    if not is_named(sheet.names, f"{_MOTHUR_SIZE}|taxonomylvl|lvltype|taxlevel|cladename").any():
        return sheet
    names = [name.lower().replace(" ", "") for name in sheet.names]
    if {"label", "group"} <= set(names) and is_named(names, _MOTHUR_SIZE).any():
        return _mothur_shared(sheet, names, file, rank, remarks)
    if {"taxonomy_lvl", "name"} <= set(names) and any(name.endswith("_num") for name in names):
        return _kraken(sheet, names, "taxonomy_lvl", "_num", file, rank, remarks)
    if {"lvl_type", "name"} <= set(names):
        return _kraken(sheet, names, "lvl_type", "_all", file, rank, remarks)
    if {"taxlevel", "daughterlevels"} <= set(names):
        raise InputError(
            f"{file} is a mothur taxonomy summary, which counts each read at every rank. "
            "Give the .shared file as `counts` and the .cons.taxonomy file as `taxonomy`."
        )
    # A report on one sample names it only in the file's name.
    for pair in (["name", "new_est_reads"], ["#clade_name", "relative_abundance"]):
        if set(pair) <= set(names):
            rows, columns = np.ones(len(sheet.body.lines), dtype=bool), list(map(names.index, pair))
            sample = PurePath(file.path.removesuffix(".gz")).stem.removesuffix("_profile")
            return _select(sheet, rows, columns, ["taxon name", sample])
    return sheet


def _column(sheet: Sheet, position: int) -> np.ndarray:
    return sheet.body.columns([position]).text()[:, 0]


def _select(sheet: Sheet, rows: np.ndarray, columns: list[int], names: list[str]) -> Sheet:
    body = sheet.body.rows(np.flatnonzero(rows)).columns(columns)
    lengths = np.searchsorted(sorted(columns), body.lengths)
    return Sheet(np.array(names, dtype=object), replace(body, lengths=lengths))


def _mothur_shared(
    sheet: Sheet, names: list[str], file: SourceFile, label: str | None, remarks: Remarks
) -> Sheet:
    size = names[is_named(names, _MOTHUR_SIZE).argmax()]
    labels, n_otus = (_column(sheet, names.index(name)) for name in ("label", size))
    otus = [at for at, name in enumerate(names) if name not in ("label", "group", size)]
    # Some versions repeat the header above each label.
    rows = labels != "label"
    is_repeat = pd.Index(_column(sheet, names.index("group"))).duplicated(keep=False) & rows
    if len(choices := list(dict.fromkeys(labels[is_repeat]))) > 1:
        if (label := label or "0.03") not in choices:
            raise InputError(
                f"{file} holds the samples once for each of the labels {quote_some(choices)}. "
                f"Choose one, as in `rank: '{choices[0]}'`."
            )
        remarks.notes.append(f"Of the labels {quote_some(choices)}, only {label!r} was read.")
        rows = labels == label
        # Coarser labels have fewer OTUs, and so shorter rows.
        if n_otus[rows][0].isdecimal():
            otus = otus[: int(n_otus[rows][0])]
    return _select(sheet, rows, [names.index("group"), *otus], ["sample", *sheet.names[otus]])


def _kraken(
    sheet: Sheet,
    names: list[str],
    level_column: str,
    suffix: str,
    file: SourceFile,
    rank: str | None,
    remarks: Remarks,
) -> Sheet:
    levels = [level.lower() for level in _column(sheet, names.index(level_column))]
    ranks = np.array([RANK_OF_LETTER.get(level, level) for level in levels])
    present = [name for name in RANK_OF_LETTER.values() if name in ranks] or [ranks[0]]
    chosen = (rank or present[-1]).lower()
    if chosen not in present:
        raise InputError(f"{file} has no rows of `rank` {rank!r}. {suggest(rank, present)}")
    if (others := ranks != chosen).any():
        taxa = pd.Index(_column(sheet, names.index("name"))[others])
        remarks.leave_out("taxon", taxa, f"not at the rank {chosen}")
        remarks.notes.append(f"The table stacks several ranks; only {chosen} rows were read.")
    samples = [at for at, name in enumerate(names) if name.endswith(suffix) and name != "tot_all"]
    sample_ids = [sheet.names[at][: -len(suffix)] for at in samples]
    return _select(sheet, ~others, [names.index("name"), *samples], ["taxon name", *sample_ids])
