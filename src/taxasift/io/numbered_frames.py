"""Data frames without IDs, which are joined only if they were cut from the same rows."""

import pandas as pd

from taxasift.errors import InputError
from taxasift.io.formats.frames import is_numbered, lacks_ids
from taxasift.io.metadata import ROW_NUMBERS
from taxasift.io.orientation import Clues
from taxasift.spec.sources import SourceFile


def has_numbered_samples(file: SourceFile, clues: Clues) -> bool:
    """Whether the counts are a data frame whose samples have only the default index for IDs."""
    frame = file.data
    if not isinstance(frame, pd.DataFrame) or file.id_column or file.samples_in == "columns":
        return False
    if frame.empty or not lacks_ids(frame):
        return False
    return not clues.known_samples(name for name in map(str, frame.columns) if not name.isdigit())


def by_row_numbers(file: SourceFile, counts: SourceFile) -> SourceFile:
    """The metadata, with its index as its IDs."""
    if file.id_column or file.join_on:
        return file
    frame = file.data
    if (
        not isinstance(frame, pd.DataFrame | pd.Series)
        or not frame.index.isin(counts.data.index).all()
        or (is_numbered(frame) and len(frame) != len(counts.data))
    ):
        raise InputError(
            f"{counts} has no sample IDs, and {file} does not have the same row numbers. Put the "
            "IDs in the index of both."
        )
    labelled = frame.set_axis(pd.Index(frame.index, name=ROW_NUMBERS))
    return file.model_copy(update={"data": labelled, "id_column": [ROW_NUMBERS]})
