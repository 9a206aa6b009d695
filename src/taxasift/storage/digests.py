"""Hashes of values and files, from which keys and seeds derive."""

import hashlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy import sparse


def digest(*values: Any) -> str:
    """A hash that depends on the values alone, not on the process or the machine."""
    hasher = hashlib.sha256()
    _feed(hasher, values)
    return hasher.hexdigest()[:32]


def seed_from(*values: Any) -> int:
    return int(digest(*values)[:7], 16)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _feed(hasher: Any, value: Any) -> None:
    if isinstance(value, BaseModel):
        hasher.update(value.model_dump_json().encode())
    elif is_dataclass(value):
        _feed(hasher, [getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, pd.DataFrame):
        _feed(hasher, [(name, column) for name, column in value.items()])
    elif isinstance(value, pd.Index | pd.Series):
        hasher.update(repr(value.tolist()).encode())
    elif sparse.issparse(value):
        _feed(hasher, (value.shape, value.data, value.indices, value.indptr))
    elif isinstance(value, np.ndarray):
        array = value.astype(np.int64) if value.dtype.kind == "i" else value
        hasher.update(repr(array.shape).encode())
        hasher.update(
            repr(array.tolist()).encode() if array.dtype.kind in "OU" else array.tobytes()
        )
    elif isinstance(value, dict):
        _feed(hasher, list(value.items()))
    elif isinstance(value, list | tuple) and not all(type(item) is str for item in value):
        hasher.update(b"[")
        for item in value:
            _feed(hasher, item)
        hasher.update(b"]")
    else:
        hasher.update(repr(value).encode() + b",")
