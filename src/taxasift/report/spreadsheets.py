"""CSV files that a spreadsheet opens without running anything."""

import pandas as pd

# A spreadsheet reads these as the start of a formula, unless the whole cell is a number.
_FORMULA = r"[=+\-@\t\r]"
_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 CSV in which text that looks like a formula is preceded by an apostrophe."""
    table = table.apply(_as_text) if len(table) else table
    header = _as_text(pd.Series(table.columns, dtype=object)).tolist()
    return table.to_csv(index=False, header=header, lineterminator="\n").encode()


def _as_text(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    texts = pd.Series([value for value in column.unique() if isinstance(value, str)], dtype=object)
    risky = texts[texts.str.match(_FORMULA) & ~texts.str.fullmatch(_NUMBER)]
    if risky.empty:
        return column
    return column.astype(object).replace({text: f"'{text}" for text in risky})
