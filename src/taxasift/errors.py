"""The error that users see without a traceback, and help in wording it."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


class InputError(ValueError):
    """A fault in the user's files or settings. The message names the place, value and fix."""


class Stopped(Exception):
    """The user interrupted a run."""


def quote_some(values: Iterable[object], most: int = 5) -> str:
    """Quote the first few values, shortening long ones such as DNA sequences."""
    first = [str(value) for value in islice(values, most + 1)]
    quoted = [repr(text if len(text) <= 60 else text[:57] + "...") for text in first[:most]]
    return ", ".join(quoted + ["..."] * (len(first) > most))


def suggest(wrong: object, valid: Iterable[object]) -> str:
    """Name the nearest valid spelling or, where none is near, the choices."""
    by_lower_case = {str(name).lower(): str(name) for name in valid}
    if nearest := get_close_matches(str(wrong).lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    if not by_lower_case:
        return "There are none to choose from."
    return f"Choose from {quote_some(by_lower_case.values(), most=25)}."


def explain(error: BaseException | None) -> str | None:
    """The message for a fault that is the user's or the machine's, wherever it is in the chain."""
    while error is not None:
        if isinstance(error, InputError):
            return str(error)
        if isinstance(error, MemoryError):
            return "Out of memory. Lower compute.workers and run again; finished fits are kept."
        if isinstance(error, OSError) and error.errno:
            place = f" {error.filename}" if error.filename else " the workspace"
            return (
                f"Cannot use{place}: {os.strerror(error.errno)}. Earlier results are unchanged. "
                "Check the free space (`taxasift clean` makes some) and the permissions, "
                "and close the file in other programs."
            )
        error = error.__cause__
    return None
