"""Numbers with a decimal point or comma, and with or without marks between thousands."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taxasift.errors import InputError
from taxasift.io.names import matching

_SPACES = " '\xa0\u2009\u202f\u2019"


def _spelling(decimal: str, thousands: str) -> str:
    whole = rf"(?:[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACES}][0-9]{{3}})+|[0-9]+)"
    return rf"[+-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"


SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
NUMBER = "|".join(SPELLINGS.values())


def _is_plain(texts: pa.Array) -> np.ndarray:
    """Digits with at most one point. Most numbers are, and it is quicker to see than a pattern."""
    rest = pc.ascii_trim(texts, "0123456789")
    n_left = pc.binary_length(rest).to_numpy()
    has_point = pc.starts_with(rest, ".").to_numpy(zero_copy_only=False)
    return (n_left == has_point) & (n_left < pc.binary_length(texts).to_numpy())


def plain_numbers(texts: pa.Array) -> np.ndarray:
    """The value of each text that is only digits and a point, and NaN for the others."""
    values, is_plain = np.full(len(texts), np.nan), _is_plain(texts)
    values[is_plain] = texts.filter(is_plain).cast(pa.float64())
    return values


def _fits(texts: pa.Array, spelling: str, is_plain: np.ndarray) -> np.ndarray:
    return is_plain | matching(texts, f"^(?:{spelling})$", among=~is_plain)


def is_number(texts: pa.Array) -> np.ndarray:
    return _fits(texts, NUMBER, _is_plain(texts))


def evident_decimals(texts: pa.Array) -> dict[str, str]:
    """The decimal marks that some text requires, each with the first such text."""
    is_plain = _is_plain(texts)
    with_point = _fits(texts, SPELLINGS["."], is_plain)
    point, length = pc.find_substring(texts, ".").to_numpy(), pc.binary_length(texts).to_numpy()
    with_comma = is_plain & (point < 0)
    with_comma |= matching(texts, f"^{SPELLINGS[',']}$", among=~is_plain | (point == length - 4))
    only = {".": with_point & ~with_comma, ",": with_comma & ~with_point}
    return {mark: texts[int(mask.argmax())].as_py() for mark, mask in only.items() if mask.any()}


def find_decimal(texts: pa.Array, where: object, *, doubtful: str) -> str:
    """The decimal mark of some numbers. A `doubtful` mark before three digits needs evidence."""
    evident = evident_decimals(texts)
    if len(evident) == 2:
        raise InputError(
            f"{where} mixes decimal points and commas: {evident['.']!r} and {evident[',']!r}. "
            "Write all numbers in one way."
        )
    if evident:
        return next(iter(evident))
    if doubtful and (unclear := matching(texts, f"[{doubtful}]") & is_number(texts)).any():
        raise InputError(
            f"{where}: {texts[int(unclear.argmax())].as_py()!r} could hold a decimal mark or a "
            'mark between thousands. Give the file as {path: ..., decimal: "."} or with ",".'
        )
    return "."


def plain_spelling(texts: pa.Array, decimal: str) -> pa.Array:
    """Each number with a decimal point and no other mark, and null for any other text."""
    numbers = pc.if_else(matching(texts, f"^{SPELLINGS[decimal]}$"), texts, None)
    thousands = "," if decimal == "." else "."
    bare = pc.replace_substring_regex(numbers, f"[+{thousands}{_SPACES}]", "")
    return pc.replace_substring(bare, ",", ".")


def to_numbers(texts: pa.Array, decimal: str) -> np.ndarray:
    """NaN for what is not a number."""
    if decimal != "." or not _is_plain(texts).all():
        texts = plain_spelling(texts, decimal)
    return texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
