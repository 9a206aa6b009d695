"""Small files for the readers' tests, and short ways to read and compare them."""

import io
import struct
import zipfile

import numpy as np
import pandas as pd
import pytest

from taxasift.errors import InputError
from taxasift.io import read_community
from taxasift.spec.sources import Sources

SAMPLES = ["S1", "S2", "S3"]
TAXA = ["ant", "bee", "cat", "dog"]
COUNTS = [[5, 0, 12, 0], [0, 7, 1, 0], [3, 0, 0, 2500]]
FRAME = pd.DataFrame(COUNTS, SAMPLES, TAXA)
ROWS = "id,ant,bee,cat,dog\nS1,5,0,12,0\nS2,0,7,1,0\nS3,3,0,0,2500\n"
COLUMNS = "id,S1,S2,S3\nant,5,0,3\nbee,0,7,0\ncat,12,1,0\ndog,0,0,2500\n"
METADATA = "sample,ph,site\nS3,7.5,b\nS1,5,a\nS2,6.25,a\n"


def write(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def read(folder, counts=ROWS, metadata=METADATA, *, name="c.csv", file=(), known=None, **more):
    """Read a table and a sheet given as text. `file` holds settings of the table's file."""
    if counts is not None:
        write(folder, name, counts)
    if isinstance(metadata, str | bytes):
        metadata = write(folder, "m.csv", metadata)
    sources = Sources(counts={"path": name, **dict(file)}, metadata=metadata, **more)
    return read_community(sources, folder, None if known is None else pd.Index(known))


def read_many(folder, files, metadata=METADATA, counts="in", known=None, **more):
    """Read files, given as text by their names, from a folder of their own."""
    for name, content in files.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        write(folder / "in", name, content)
    sources = Sources(counts=counts, metadata=metadata and write(folder, "m.csv", metadata), **more)
    return read_community(sources, folder, None if known is None else pd.Index(known))


def refusal(folder, *args, **kwargs):
    with pytest.raises(InputError) as raised:
        read(folder, *args, **kwargs)
    return str(raised.value)


def contents(community):
    table = community.table
    return table.samples.tolist(), table.taxa.tolist(), table.counts.toarray().tolist()


def assert_clean(community):
    assert contents(community) == (SAMPLES, TAXA, COUNTS)
    assert community.metadata["ph"].to_dict() == {"S1": "5", "S2": "6.25", "S3": "7.5"}


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


# R's serialisation, after the section "Serialization Formats" of the R Internals manual.


def _integers(*numbers):
    return struct.pack(f">{len(numbers)}i", *numbers)


def _string(text, encoding="utf-8"):
    if text is None:
        return _integers(9, -1)
    data = text.encode(encoding)
    return _integers(9 | (8 if encoding == "utf-8" else 4) << 12, len(data)) + data


def _pairs(items):
    cells = [_integers(2 | 1 << 10, 1) + _string(name) + value for name, value in items.items()]
    return b"".join(cells) + _integers(254)


def _object(kind, body, attributes):
    if not attributes:
        return _integers(kind) + body
    return _integers(kind | 1 << 9) + body + _pairs(attributes)


def r_vector(values, attributes=None, encoding="utf-8"):
    """Text, logical, integer, double or list, by the first value. None is NA."""
    first, length = values[0], _integers(len(values))
    if isinstance(first, str):
        return _object(16, length + b"".join(_string(v, encoding) for v in values), attributes)
    if isinstance(first, bytes):
        return _object(19, length + b"".join(values), attributes)
    if isinstance(first, float):
        return _object(14, length + np.array(values, ">f8").tobytes(), attributes)
    body = _integers(*(-(2**31) if value is None else value for value in values))
    return _object(10 if isinstance(first, bool) else 13, length + body, attributes)


def r_matrix(frame, **attributes):
    names = r_vector([r_vector(list(frame.index)), r_vector(list(frame.columns))])
    about = {"dim": r_vector(list(frame.shape)), "dimnames": names, **attributes}
    return r_vector(frame.to_numpy().ravel("F").tolist(), about)


def r_frame(columns, row_names):
    automatic = isinstance(row_names, int)
    rows = _object(13, _integers(2, -(2**31), -row_names), None) if automatic else None
    about = {"names": r_vector(list(columns)), "row.names": rows or r_vector(row_names)}
    return r_vector(list(columns.values()), about | {"class": r_vector(["data.frame"])})


def r_object(kind, **slots):
    return _object(25, b"", slots | {"class": r_vector([kind])})


def r_phyloseq(**slots):
    return r_object("phyloseq", **slots)


def r_list(kind=None, **parts):
    about = {"names": r_vector(list(parts))} | ({"class": r_vector([kind])} if kind else {})
    return r_vector(list(parts.values()), about)


def r_raw(data):
    return _object(24, _integers(len(data)) + data, {"note": r_vector(["raw"])})


def rds(value):
    return b"X\n" + _integers(2, 0x040300, 0x020300) + value


def rdata(**objects):
    return b"RDX2\n" + rds(_pairs(objects))
