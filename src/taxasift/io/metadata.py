"""Joining metadata sheets to the table's samples by ID, never by row order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from taxasift.errors import InputError, quote_some
from taxasift.io.community import Remarks
from taxasift.io.id_column import best_id_column
from taxasift.io.identifiers import find_name, label_key, refuse_duplicates
from taxasift.io.names import ANY_ID, TOTAL, is_empty, is_named
from taxasift.io.numbers import evident_decimals, find_decimal, plain_spelling
from taxasift.spec.sources import SourceFile

# The name of a data frame's index, where that is all there is to join it by.
ROW_NUMBERS = "(row)"


@dataclass(frozen=True)
class MetadataSheet:
    """One metadata file's text, with samples in rows and a distinct name for each column."""

    file: SourceFile
    frame: pd.DataFrame
    separator: str
    categorical: list[str]

    def id_candidates(self) -> dict[str, list[str]]:
        """The columns that could hold IDs, the likeliest first."""
        if self.file.id_column:
            names = [find_name(name, self.frame, self.file) for name in self.file.id_column]
            return {names[0]: list(map(";".join, self.frame[names].to_numpy()))}
        is_id = is_named(self.frame.columns, ANY_ID)
        columns = {
            name: self.frame[name].tolist()
            for name in self.frame.columns[np.argsort(~is_id, kind="stable")]
        }
        return {
            name: values
            for at, (name, values) in enumerate(columns.items())
            if at < max(is_id.sum(), 1) or len(set(values) - {""}) > 0.7 * sum(map(bool, values))
        }


def metadata_sheet(read: pd.DataFrame, separator: str, file: SourceFile) -> MetadataSheet:
    file.refuse(["count_column"])
    text = np.vstack([read.columns.to_numpy(dtype=object), read.to_numpy(dtype=object)])
    text = text.T if file.samples_in == "columns" else text
    if file.columns and len(file.columns) != text.shape[1]:
        raise InputError(f"{file} has {text.shape[1]} columns, but `columns` is {file.columns}.")
    names, rows = (file.columns, text) if file.columns else (text[0].tolist(), text[1:])
    if not names[-1] and rows[:, -1].all() and names[0] and not is_named(names, ANY_ID).any():
        raise InputError(
            f"{file}: the last column has no name, so the header may stand one cell too far "
            f"left, with {names[0]!r} above the IDs. Move the header, or name the column."
        )
    renamed = {find_name(old, names, file): new for old, new in file.rename.items()}
    names = distinct_names([renamed.get(name, name) for name in names])
    frame = pd.DataFrame(rows, columns=names, dtype=object)
    declared = [] if file.samples_in == "columns" else categories_of(read.set_axis(names, axis=1))
    return MetadataSheet(file, frame, separator, declared)


def categories_of(frame: pd.DataFrame) -> list[str]:
    return [name for name, kind in frame.dtypes.items() if isinstance(kind, pd.CategoricalDtype)]


def distinct_names(names: list[str]) -> list[str]:
    """Number every column that shares its name, so that a setting cannot pick one by chance."""
    is_shared = pd.Index(names).duplicated(keep=False)
    return [
        f"{name} (column {at + 1})".strip() if shared or not name else name
        for at, (name, shared) in enumerate(zip(names, is_shared, strict=True))
    ]


def join_sheet(
    sheet: MetadataSheet, keys: pd.Series, remarks: Remarks
) -> tuple[pd.DataFrame, pd.Series]:
    """The sheet's rows for the samples that index `keys`, and its spelling of their keys."""
    file = sheet.file
    name, ids, positions = best_id_column(sheet.id_candidates(), keys.tolist(), file)
    found = positions >= 0
    if name in keys[~found].tolist():
        raise InputError(
            f"{file}: the row taken for the header is the sample {name!r}. Put a name above every "
            "column, or give the file as {path: ..., columns: [NAME, ...]}."
        )
    is_wanted = ids.isin(ids[positions[found]])
    distinct_rows = ~sheet.frame.duplicated().to_numpy()
    refuse_duplicates(
        ids[is_wanted & distinct_rows], "sample", file, "Keep one row for each sample."
    )
    if len(copies := ids[is_wanted & ~distinct_rows].unique()):
        remarks.notes.append(f"{file.name} repeats the whole row of {quote_some(copies)}.")
    spelled = pd.Series(ids[positions[found]], keys.index[found])
    if (rewritten := spelled != keys[found]).any():
        remarks.notes.append(
            f"{rewritten.sum():,} IDs in {file.name} matched only as R rewrites names, or apart "
            "from letter case and punctuation, such as "
            f"{spelled[rewritten].iloc[0]!r} and {keys[found][rewritten].iloc[0]!r}."
        )
    spare = ids[~is_wanted & (ids != "") & ~ids.str.startswith("#") & ~is_named(ids, TOTAL)]
    if not file.join_on:
        remarks.leave_out("sample", spare.unique(), "in the metadata but not in the count table")
    if len(spare) and not found.all():
        remarks.notes.append(
            f"{file.name} has no row for {(~found).sum():,} samples ({quote_some(keys[~found], 3)})"
            f" and has {len(spare):,} rows for others ({quote_some(spare, 3)})."
        )
    rows = sheet.frame.iloc[positions[found]].set_axis(spelled.index)
    # The IDs are the index now; a copy would only stand in the way of another file's column.
    if len(file.id_column) < 2 and (name.startswith("(column") or is_named([name], ANY_ID)[0]):
        rows = rows.drop(columns=name)
    if file.data is not None:
        # An unnamed index that holds no IDs is left over from filtering or sorting the frame.
        rows = rows.drop(columns=["(column 1)", ROW_NUMBERS], errors="ignore")
    return _with_decimal_points(rows, sheet), spelled


def _with_decimal_points(rows: pd.DataFrame, sheet: MetadataSheet) -> pd.DataFrame:
    """Settle numbers such as 1,234 while the file's convention is still known."""
    texts = pa.array(rows.to_numpy().ravel(), pa.large_string())
    decimal = sheet.file.decimal
    # Semicolons go with decimal commas, so there 1.234 needs evidence.
    may_have_commas = decimal is None and sheet.separator == ";"
    if may_have_commas and "." not in evident_decimals(texts):
        decimal = "," if find_decimal(texts, sheet.file, doubtful=".") == "," else None
    if decimal is None:
        return rows
    plain = pc.coalesce(plain_spelling(texts, decimal), texts).to_numpy(zero_copy_only=False)
    return pd.DataFrame(plain.reshape(rows.shape), rows.index, rows.columns, dtype=object)


def combined(parts: list[tuple[str, pd.DataFrame]], remarks: Remarks) -> pd.DataFrame:
    """The columns of several named files. Where two disagree, neither keeps the plain name."""
    samples = pd.Index(sorted({name for _, part in parts for name in part.index}), dtype=str)
    versions: dict[str, list[tuple[str, np.ndarray]]] = {}
    for source, part in parts:
        text = part.astype(object).reindex(samples).fillna("").to_numpy(dtype=object)
        for name, values in zip(part.columns, text.T, strict=True):
            versions.setdefault(name, []).append((source, values))
    columns = {}
    for name, found in versions.items():
        stack = np.array([values for _, values in found])
        merged = _agreed(stack)
        if merged is not None:
            columns[name] = merged
        else:
            apart = distinct_names([f"{name} ({source})" for source, _ in found])
            columns.update(zip(apart, stack, strict=True))
            remarks.notes.append(f"The files disagree on {name!r}, so it is {quote_some(apart)}.")
    return pd.DataFrame(columns, index=samples, dtype=str)


def _agreed(versions: np.ndarray) -> np.ndarray | None:
    """Each sample's first value, if the files differ only as 7.0 and 7, or NA and nothing, do."""
    merged = versions[0]
    for values in versions[1:]:
        is_gap = is_empty(pa.array(merged, pa.large_string()))
        both = ~is_gap & ~is_empty(pa.array(values, pa.large_string()))
        if any(
            label_key(a) != label_key(b) for a, b in zip(merged[both], values[both], strict=True)
        ):
            return None
        merged = np.where(is_gap & (values != ""), values, merged)
    return merged
