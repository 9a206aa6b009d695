"""A dataclass as a folder of Parquet, NPZ and JSON files.

The caller names the class, and its annotations say how each field is read, so nothing in a stored
folder can choose what code runs.
"""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_type_hints

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy import sparse

from taxasift import __version__
from taxasift.errors import InputError
from taxasift.storage.atomic import replacing
from taxasift.storage.digests import file_digest

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

Record = TypeVar("Record")


def save_record(record: Any, folder: Path, **labels: Any) -> None:
    """Write `record` atomically. `labels` go into its manifest."""
    with replacing(folder) as partial:
        partial.mkdir()
        (partial / "values.json").write_text(json.dumps(_write(record, partial)), "utf-8")
        files = {path.name: file_digest(path) for path in sorted(partial.iterdir())}
        manifest = {"format": FORMAT_VERSION, "taxasift": __version__, **labels, "files": files}
        (partial / MANIFEST).write_text(json.dumps(manifest, indent=1), "utf-8")


def read_manifest(folder: Path) -> dict[str, Any]:
    """The manifest, or an empty one where it is missing or damaged."""
    try:
        return json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}


def is_whole(folder: Path) -> bool:
    files = read_manifest(folder).get("files", {})
    return bool(files) and all(
        (folder / name).is_file() and file_digest(folder / name) == expected
        for name, expected in files.items()
    )


def load_record(kind: type[Record], folder: Path) -> Record:
    manifest = read_manifest(folder)
    if manifest.get("format", FORMAT_VERSION) > FORMAT_VERSION:
        raise InputError(f"{folder} was stored by taxasift {manifest['taxasift']}. Upgrade to it.")
    if not is_whole(folder):
        raise InputError(f"{folder} is missing, damaged or not stored by taxasift. Run it again.")
    return _read(kind, json.loads((folder / "values.json").read_bytes()), folder, "")


def _write(value: Any, folder: Path, name: str = "") -> Any:
    """Write the tables and arrays in `value` to files, and return the rest as JSON values."""
    if is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        return {key: _write(part, folder, f"{name}{key}.") for key, part in parts.items()}
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, pd.DataFrame | pd.Index):
        frame = value.to_frame(index=False, name="id") if isinstance(value, pd.Index) else value
        frame.to_parquet(folder / f"{name}parquet", index=None if frame.shape[1] else True)
    elif sparse.issparse(value):
        sparse.save_npz(folder / f"{name}npz", value, compressed=False)
    elif isinstance(value, np.ndarray):
        np.savez(folder / f"{name}npz", values=value.astype(str) if value.dtype == "O" else value)
    else:
        return value.item() if isinstance(value, np.generic) else value
    return "file"


def _read(kind: Any, value: Any, folder: Path, name: str) -> Any:
    if value is None:
        return None
    if isinstance(kind, UnionType):
        kind = next(option for option in get_args(kind) if option is not NoneType)
    if isinstance(kind, type) and is_dataclass(kind):
        kinds = get_type_hints(kind)
        return kind(
            **{
                key: _read(kinds[key], value[key], folder, f"{name}{key}.")
                for key in value
                if key in kinds
            }
        )
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return kind.model_validate(value)
    if kind is pd.DataFrame:
        return pd.read_parquet(folder / f"{name}parquet")
    if kind is pd.Index:
        return pd.Index(pd.read_parquet(folder / f"{name}parquet")["id"]).rename(None)
    if kind is sparse.csr_array:
        return sparse.csr_array(sparse.load_npz(folder / f"{name}npz"))
    if kind is np.ndarray:
        with np.load(folder / f"{name}npz") as arrays:
            return arrays["values"]
    return value
