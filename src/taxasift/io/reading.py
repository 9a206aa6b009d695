"""Reading a dataset: its counts, metadata and taxonomy, joined by ID."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.data.table import CountTable
from taxasift.errors import InputError, quote_some
from taxasift.io import frames
from taxasift.io.community import Community, RawTable, Remarks
from taxasift.io.formats import read_counts, read_text
from taxasift.io.hashing import by_name
from taxasift.io.identifiers import find_name, match_ids, parts_of_ids, r_name, refuse_duplicates
from taxasift.io.locating import located, paths_of
from taxasift.io.metadata import (
    MetadataSheet,
    categories_of,
    combined,
    distinct_names,
    join_sheet,
    metadata_sheet,
)
from taxasift.io.orientation import Clues, with_r_names
from taxasift.io.published import PUBLISHED
from taxasift.io.published_metadata import TIDYING
from taxasift.io.stacked_ranks import one_rank
from taxasift.io.taxonomy import joined_taxonomy, taxonomy_of
from taxasift.io.totals import without_totals
from taxasift.spec.sources import SourceFile, Sources


def read_community(sources: Sources, root: Path, known_taxa: pd.Index | None = None) -> Community:
    """Read a dataset's files, whose relative paths start at `root`.

    `known_taxa` are those that a model was trained on. They show which way round a table of new
    samples is, and which rank of a stacked profile to read.
    """
    sources = located(sources, root)
    file, remarks = _only_file(sources), Remarks()
    sheets = _sheets(sources.metadata, remarks)
    if _has_numbered_samples(file, sheets):
        sheets = _sheets([_by_index(other, file) for other in sources.metadata], remarks)
        file = file.model_copy(update={"samples_in": "rows"})
    if sources.published:
        remarks.notes.append(f"Please cite these data: {PUBLISHED[sources.published].citation}.")
    clues = _clues(sheets, known_taxa, sources.id_pattern)
    table = without_totals(read_counts(file, sources, clues, remarks), clues, remarks)
    if pattern := clues.pattern_for(table.samples.index.tolist()):
        table = _with_cut_ids(table, pattern, file, remarks)
    _check(table, file)
    table = one_rank(table, sources.rank, file, clues, remarks)
    if known_taxa is not None:
        table = _with_known_spelling(table, known_taxa, remarks)
    if tidy := TIDYING.get(sources.published or ""):
        table, sheets[0] = tidy(table, sheets[0], remarks)

    metadata, samples = _joined_metadata(table, sheets, file, remarks)
    if sources.taxonomy is None:
        taxonomy = taxonomy_of(table.taxa)
    else:
        sheet, _ = read_text(sources.taxonomy, "tax_table", remarks)
        taxonomy = joined_taxonomy(table.taxa.index, sheet, sources.taxonomy, remarks)
    result = _sorted_table(table.counts, samples, taxonomy)
    scale = result.scale
    if scale != "reads":
        remarks.notes.append(
            f"The table holds {scale}, not whole reads, so whatever needs whole reads is left out."
        )
    left_out = sorted(map(list, set(map(tuple, remarks.left_out))))
    paths = (path for listed in paths_of(sources).values() for path in listed)
    checksums = by_name({path: remarks.hashes[str(path)] for path in paths})
    declared = {*categories_of(table.samples), *(n for sheet in sheets for n in sheet.categorical)}
    categorical = [name for name in metadata if name in declared]
    return Community(result, metadata, remarks.notes, left_out, checksums, categorical)


def read_table(given: Any, known_taxa: pd.Index) -> CountTable:
    """New samples for a trained model, in the caller's order, from any kind of `counts`."""
    sources = located(Sources(counts=given), Path.cwd())
    file, remarks, clues = _only_file(sources), Remarks(), _clues([], known_taxa, None)
    table = read_counts(file, sources, clues, remarks)
    samples = table.samples.index
    if file.data is not None:
        # Each of the caller's samples gets its prediction, even if called "mean" or drawn twice.
        clues = replace(clues, sample_ids=[set(samples)])
        _check(replace(table, samples=table.samples.set_axis(_numbered(samples))), file)
        kept = without_totals(table, clues, remarks).taxa.index
        table = table.take_taxa(np.flatnonzero(table.taxa.index.isin(kept)))
    else:
        _check(table := without_totals(table, clues, remarks), file)
    table = _with_known_spelling(one_rank(table, None, file, clues, remarks), known_taxa, remarks)
    counts = table.counts.sorted_indices()
    counts.eliminate_zeros()
    return CountTable(counts, table.samples.index, table.taxa.index, taxonomy_of(table.taxa))


def _numbered(ids: pd.Index) -> pd.Index:
    return pd.Index(distinct_names(ids.tolist()), dtype=str)


def _only_file(sources: Sources) -> SourceFile:
    assert sources.counts is not None
    if len(sources.counts) > 1:
        raise InputError("`counts` names several files. Give one table.")
    return sources.counts[0]


def _sheets(files: list[SourceFile], remarks: Remarks) -> list[MetadataSheet]:
    return [metadata_sheet(*read_text(file, "sam_data", remarks), file) for file in files]


def _has_numbered_samples(file: SourceFile, sheets: list[MetadataSheet]) -> bool:
    """Whether the counts are a data frame whose samples have only the default index for IDs."""
    frame = file.data
    if not isinstance(frame, pd.DataFrame) or file.id_column or file.samples_in == "columns":
        return False
    columns = [name for name in map(str, frame.columns) if not name.isdigit()]
    is_transposed = bool(_clues(sheets, None, None).known_samples(columns))
    return not frame.empty and frames.lacks_ids(frame) and not is_transposed


def _by_index(file: SourceFile, counts: SourceFile) -> SourceFile:
    """Metadata for numbered samples, which only a frame cut from the same rows can describe."""
    if file.id_column or file.join_on:
        return file
    index = None if file.data is None else (frame := frames.as_frame(file)).index
    if (
        index is None
        or not index.isin(counts.data.index).all()
        or (frames.is_numbered(frame) and len(index) != len(counts.data))
    ):
        raise InputError(
            f"{counts} has no sample IDs, and {file} does not have the same row numbers. Put the "
            "IDs in the index of both."
        )
    labelled = frame.set_axis(pd.Index(index, name="(row)"))
    return file.model_copy(update={"data": labelled, "id_column": ["(row)"]})


def _clues(sheets: list[MetadataSheet], known_taxa: pd.Index | None, pattern: str | None) -> Clues:
    direct = [sheet for sheet in sheets if not sheet.file.join_on]
    return Clues(
        [with_r_names(ids) for sheet in direct for ids in sheet.id_candidates().values()],
        {name: values for sheet in sheets for name, values in sheet.frame.items()},
        set() if known_taxa is None else with_r_names(known_taxa.tolist()),
        pattern,
    )


def _with_cut_ids(table: RawTable, pattern: str, file: SourceFile, remarks: Remarks) -> RawTable:
    ids = table.samples.index
    parts = parts_of_ids(ids, pattern)
    if not any(parts):
        raise InputError(f"`id_pattern` {pattern!r} fits no sample of {file}: {quote_some(ids)}.")
    cut = pd.Index([part or name for part, name in zip(parts, ids, strict=True)], dtype=str)
    at = int((cut != ids).argmax())
    remarks.notes.append(f"The table's sample IDs were cut, as {ids[at]!r} to {cut[at]!r}.")
    return replace(table, samples=table.samples.set_axis(cut))


def _check(table: RawTable, file: SourceFile) -> None:
    counts, samples, taxa = table.counts, table.samples.index, table.taxa.index
    if 0 in counts.shape:
        raise InputError(
            f"{file} has no counts beside its metadata. If one file holds both, leave `metadata` "
            "out and list the variables under `metadata_columns`."
        )
    for kind, ids in (("sample", samples), ("taxon", taxa)):
        if len(unnamed := np.flatnonzero(ids == "")):
            place = f"after {quote_some([ids[unnamed[0] - 1]])}" if unnamed[0] else "that is first"
            raise InputError(
                f"{file}: the {kind} {place} has counts but no ID. Name or remove it, and check "
                "that each name in the header stands above its own column."
            )
        refuse_duplicates(ids, kind, file, "Make them unique, or set `id_column` to ones that are.")
    if (is_bad := ~np.isfinite(counts.data) | (counts.data < 0)).any():
        at = int(is_bad.argmax())
        sample = samples[np.searchsorted(counts.indptr, at, side="right") - 1]
        raise InputError(
            f"{file}: {counts.data[at]:g} for sample {sample!r} and taxon "
            f"{quote_some([taxa[counts.indices[at]]])} is not a count. Give untransformed counts "
            "or proportions; taxasift transforms them inside each fold."
        )


def _with_known_spelling(table: RawTable, known_taxa: pd.Index, remarks: Remarks) -> RawTable:
    taxa = table.taxa.index
    positions = match_ids(taxa.tolist(), known_taxa.tolist())
    spelled = pd.Index(np.where(positions >= 0, known_taxa[positions], taxa), dtype=str)
    if n_rewritten := int((spelled != taxa).sum()):
        remarks.notes.append(f"{n_rewritten:,} taxa matched only as R rewrites names.")
    return replace(table, taxa=table.taxa.set_axis(spelled))


def _joined_metadata(
    table: RawTable, sheets: list[MetadataSheet], file: SourceFile, remarks: Remarks
) -> tuple[pd.DataFrame, pd.Index]:
    """All metadata, and the samples' IDs as they were before R rewrote them."""
    ids = table.samples.index
    inside = table.samples.set_axis(distinct_names(table.samples.columns.tolist()), axis=1)
    parts = [(file.name, inside)] if len(inside.columns) else []
    original: dict[str, str] = {}
    for sheet in sheets:
        keys = pd.Series(ids, ids)
        if sheet.file.join_on:
            so_far = combined(parts, Remarks())
            where = f"The metadata listed before {sheet.file} (`join_on`)"
            keys = so_far[find_name(sheet.file.join_on, so_far.columns, where)]
        rows, spelled = join_sheet(sheet, keys, remarks)
        parts.append((sheet.file.name, rows))
        if not sheet.file.join_on:
            original |= {
                old: new for old, new in spelled.items() if old != new and old == r_name(new)
            }
    metadata = combined(parts, remarks).rename(index=original).sort_index()
    return metadata, pd.Index([original.get(name, name) for name in ids], dtype=str)


def _sorted_table(
    counts: sparse.csr_array, samples: pd.Index, taxonomy: pd.DataFrame
) -> CountTable:
    taxa = pd.Index(taxonomy.index, dtype=str)
    rows, columns = samples.argsort(), taxa.argsort()
    # Passing through the other layout sorts each row's indices in linear time.
    counts = counts[rows].tocsc()[:, columns].tocsr()
    counts.eliminate_zeros()
    return CountTable(counts, samples[rows], taxa[columns], taxonomy.iloc[columns])
