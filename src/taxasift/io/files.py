"""Opening a file through its compression, and naming its format."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from taxasift.errors import InputError, suggest
from taxasift.io.community import Remarks
from taxasift.io.hashing import HashedFile
from taxasift.io.limits import LIMITS, check_limit
from taxasift.spec.sources import SourceFile

_FORMATS = {
    ".biom": "BIOM",
    ".json": "BIOM",
    ".hdf5": "BIOM",
    ".h5ad": "AnnData",
    ".rds": "R",
    ".rda": "R",
    ".rdata": "R",
    ".xlsx": "Excel",
    ".xlsm": "Excel",
    ".xls": "Excel",
    ".ods": "Excel",
    ".parquet": "Parquet",
    ".pq": "Parquet",
}
# R compresses its files without saying so in their names.
_DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_ASSAYS = ("counts", "count", "raw_counts", "raw", "x", "relative_abundance", "relabundance")
# How much of a text shows its encoding.
_HEAD = 2**22
_QIIME_PAYLOADS = ("feature-table.biom", "taxonomy.tsv", "metadata.tsv")


@contextmanager
def opened(file: SourceFile, remarks: Remarks, default: str) -> Iterator[tuple[IO[bytes], str]]:
    """The unpacked bytes and the format's name. Any failure to read them names the file.

    Nothing is ever extracted to disk, so names inside an archive cannot reach outside it.
    """
    name = PurePosixPath(Path(file.path).name.lower())
    kind = name.suffix
    try:
        with ExitStack() as stack:
            hashed = HashedFile(stack.enter_context(Path(file.path).open("rb")))
            stream: Any = io.BufferedReader(hashed)
            # Only plain text is read from its start to its end.
            is_packed = stream.peek(8).startswith(tuple(_DECOMPRESSORS))
            if is_packed or name.suffix in (".zip", ".qza", *_FORMATS):
                check_limit(file, Path(file.path).stat().st_size, "bytes when unpacked")
                stream = io.BufferedReader(io.BytesIO(stream.read()))  # type: ignore[type-var]
            if name.suffix in (".zip", ".qza"):
                archive = stack.enter_context(zipfile.ZipFile(stream))
                member = _member(archive, file, default, is_qiime=name.suffix == ".qza")
                check_limit(file, member.file_size, "bytes of text")
                stream = stack.enter_context(archive.open(member))
                name = PurePosixPath(member.filename.lower())
            for magic, decompress in _DECOMPRESSORS.items():
                if stream.peek(8).startswith(magic):
                    stream = stack.enter_context(decompress(stream))
                    break
            suffix = name.with_suffix("").suffix if name.suffix in (".gz", ".bz2", ".xz") else ""
            kind = _FORMATS.get(suffix or name.suffix, default)
            yield stream, kind
            if remarks.hashes.setdefault(file.path, hashed.hexdigest()) != hashed.hexdigest():
                raise InputError(f"{file.path} changed while it was being read. Run again.")
    except (InputError, MemoryError):
        raise
    except PermissionError:
        raise InputError(f"{file} may not be read. Check its permissions, or close it.") from None
    # Each format's library has its own errors for a damaged file, down to AssertionError.
    except Exception as error:
        cause = " ".join(str(error).split())[:150] or type(error).__name__
        raise InputError(
            f"{file} cannot be read as {kind} ({cause}). It is damaged, cut short or not what "
            "its extension says. Copy or export it again."
        ) from error


def as_text(stream: IO[bytes], file: SourceFile, remarks: Remarks) -> IO[str]:
    """Decoded as a byte-order mark or the file's setting says, or else as Windows would."""
    from bs4 import UnicodeDammit

    buffered = io.BufferedReader(stream, _HEAD)  # type: ignore[type-var]
    head = buffered.peek()
    # The end of a part may cut a letter in two.
    head = head if len(head) < _HEAD else head[: head.rfind(b"\n")]
    encoding = UnicodeDammit(
        head or b" ", user_encodings=[file.encoding, "cp1252"]
    ).original_encoding
    if encoding not in (None, file.encoding.lower()) and not encoding.startswith("utf"):
        remarks.notes.append(
            f"{file.name} is not {file.encoding} text, and was read as {encoding}. If its letters "
            "look wrong, set its `encoding`."
        )
    return io.TextIOWrapper(buffered, encoding or file.encoding, "backslashreplace")


def in_memory(stream: IO[bytes], file: SourceFile, what: str = "bytes when unpacked") -> io.BytesIO:
    """All of a stream, for the formats that are not read from start to end."""
    # Seeking unpacks without keeping anything, so a refusal takes no memory.
    limit = LIMITS[what]
    stream.seek(limit)
    check_limit(file, limit + len(stream.read(1)), what)
    stream.seek(0)
    return io.BytesIO(stream.read())


def choose_part(file: SourceFile, setting: str, names: list[str]) -> str:
    """The sheet, archive member or R object that the settings name, or else the only one."""
    wanted = getattr(file, setting)
    if wanted is None and len(names) == 1:
        return names[0]
    for name in names:
        if wanted is not None and name.strip() == wanted.strip():
            return name
    if not names:
        raise InputError(f"{file.path} holds no table. Export it again.")
    if wanted is not None:
        raise InputError(f"{file.path} has no {setting} {wanted!r}. {suggest(wanted, names)}")
    raise InputError(
        f"{file.path} holds {len(names)} tables. Name one with "
        f"{{path: ..., {setting}: NAME}}. {suggest('', names)}"
    )


def choose_assay(file: SourceFile, names: list[str], remarks: Remarks) -> str:
    """The matrix that the settings name, or else the raw counts among an object's matrices."""
    if file.assay is None and len(names) > 1:
        by_key = {name.lower(): name for name in names}
        if raw := [by_key[key] for key in _ASSAYS if key in by_key]:
            remarks.notes.append(f"Of the matrices in {file.name}, {raw[0]!r} was read.")
            return raw[0]
    return choose_part(file, "assay", names)


def _member(
    archive: zipfile.ZipFile, file: SourceFile, kind: str, *, is_qiime: bool
) -> zipfile.ZipInfo:
    paths = {
        info.filename: PurePosixPath(info.filename)
        for info in archive.infolist()
        if not info.is_dir()
    }
    if not is_qiime:
        visible = [name for name, path in paths.items() if not path.name.startswith(".")]
        return archive.getinfo(choose_part(file, "member", visible))
    payloads = ("tree.nwk",) if kind == "Newick" else _QIIME_PAYLOADS
    for name, path in paths.items():
        if path.parts[1:-1] == ("data",) and path.name in payloads:
            return archive.getinfo(name)
    wanted = "phylogeny" if kind == "Newick" else "feature table, taxonomy or metadata"
    raise InputError(
        f"{file} is not a QIIME 2 {wanted} artifact. `qiime tools peek` shows what it is."
    )
