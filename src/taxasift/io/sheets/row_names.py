"""Finding the column that names the rows of a count sheet."""

import numpy as np

from taxasift.errors import InputError
from taxasift.io.identifiers import find_name
from taxasift.io.names import ANY_ID, TAXONOMY, is_named, matching
from taxasift.io.orientation import Clues
from taxasift.io.sheets.header import Sheet
from taxasift.spec.sources import SourceFile


def row_name_columns(
    sheet: Sheet, is_text: np.ndarray, file: SourceFile, clues: Clues
) -> list[int]:
    """One column; or several, where only their ranks together tell the taxa apart."""
    names = sheet.names.tolist()
    if file.id_column:
        return [names.index(find_name(name, names, file)) for name in file.id_column]
    is_id = is_named(names, ANY_ID)
    variables = {name for name in clues.variables if not name.isdigit()}
    may_be_id = is_id | is_text | np.array([name in variables for name in names])
    may_be_id[0] |= not clues.known_samples(names[:1])
    candidates = np.flatnonzero(may_be_id)[:50].tolist()
    if not candidates:
        raise InputError(
            f"{file} has no column of taxon IDs: its first column is the sample {names[0]!r}. "
            "Export the table with its row names."
        )
    if len(candidates) == 1:
        return candidates
    values = dict(zip(candidates, sheet.body.columns(candidates).text().T.tolist(), strict=True))
    ranks = [column for column in candidates if is_named([names[column]], TAXONOMY)[0]]
    counters = row_numbers(sheet)

    def merit(column: int) -> tuple[object, ...]:
        ids = values[column]
        distinct = list(dict.fromkeys(ids))
        is_unique = len(distinct) == len(ids)
        n_known = max(len(clues.known_samples(distinct)), len(clues.known_taxa(distinct)))
        # Row numbers and counts meet numbered samples by chance.
        can_match = is_text[column] or is_id[column] or (is_unique and not is_id.any())
        is_plain = column not in ranks and column not in counters
        return (
            can_match and 2 * n_known > len(ids),
            is_plain and names[column] == "" and column == 0,
            is_id[column],
            is_plain and is_text[column] and (is_unique or column == 0),
            is_plain and column == 0 and is_unique,
            column in counters,
            column in ranks,
            is_unique,
            -column,
        )

    best = max(candidates, key=merit)
    return ranks if best in ranks and len(set(values[best])) < len(values[best]) else [best]


def row_numbers(sheet: Sheet) -> list[int]:
    """A first column that may only number the rows, as pandas and R write by default."""
    if not is_named(sheet.names[:1], r"|x|no|nr|index|row|unnamed0")[0]:
        return []
    cells = sheet.body.column(0)
    return [0] if matching(cells, r"^\d+$").all() and len(cells.unique()) == len(cells) else []
