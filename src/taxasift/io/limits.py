"""The largest inputs that are read. Each is far above the largest real table we know."""

from taxasift.errors import InputError

LIMITS = {
    "bytes of text": 2 * 2**30,
    "bytes when unpacked": 2 * 2**30,
    "bytes of JSON": 2**29,
    "bytes of Newick": 2**28,
    "nodes in a tree": 5_000_000,
    "characters in one line": 2**28,
    "rows": 5_000_000,
    "columns": 5_000_000,
    "cells other than zero": 50_000_000,
    "bytes in cells other than zero": 2**29,
    "cells in a workbook or metadata sheet": 50_000_000,
}


def check_limit(file: object, amount: int, what: str) -> None:
    if amount > LIMITS[what]:
        raise InputError(
            f"{file} has more than {LIMITS[what]:,} {what}, which is the most that taxasift "
            "reads. Check that it is the right file, or remove rare taxa or split the study."
        )
