"""Values and attributes of the objects in an R file, parsed by rdata.

This is the one file that uses private names of rdata.
"""

import io
import struct
from typing import Any

import numpy as np
import pyarrow as pa
from rdata.parser import DEFAULT_ALTREP_MAP, RObject, RObjectType, parse_data
from rdata.parser._parser import parse_r_object_info
from rdata.parser._xdr import ParserXDR

_TWO_INTEGERS = struct.Struct(">ii")
_LATIN1_FLAG = 1 << 2


class _QuickParser(ParserXDR):
    """Reads strings without an object around each, which is ten times quicker on a taxonomy."""

    def parse_int(self) -> int:
        return struct.unpack(">i", self.file.read(4))[0]

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: Any = None
    ) -> RObject:
        """Also passes over raw bytes, in which Bioconductor keeps the taxa's sequences."""
        references, start = [] if reference_list is None else reference_list, self.file.tell()
        if info_int is None and (flags := self.parse_int()) & 0xFF == RObjectType.RAW.value:
            info = parse_r_object_info(flags)
            self.file.seek(self.parse_int(), io.SEEK_CUR)
            about = self.parse_R_object(references, bytecode_rep_list) if info.attributes else None
            return RObject(info, None, about)
        self.file.seek(start)
        return super().parse_R_object(references, bytecode_rep_list, info_int)

    def _parse_vector_value(self, *references: Any) -> list[Any]:  # type: ignore[override]
        start = self.file.tell()
        length, flags = _TWO_INTEGERS.unpack(self.file.read(8).ljust(8, b"\0"))
        if flags & 0xFF != RObjectType.CHAR.value:
            self.file.seek(start)
            return super()._parse_vector_value(*references)
        self.file.seek(start + 4)
        read, strings = self.file.read, []
        for _ in range(length):
            flags, size = _TWO_INTEGERS.unpack(read(8))
            strings.append(_decoded(read(size), flags >> 12) if size > 0 else "")
        return strings


def _decoded(text: bytes | None, flags: int) -> str:
    encoding = "latin-1" if flags & _LATIN1_FLAG else "utf-8"
    return (text or b"").decode(encoding, errors="backslashreplace")


def parse_objects(data: bytes) -> dict[str, RObject]:
    """The objects of an .RData file by name, or the one object of an .rds file."""
    is_workspace = data.startswith(b"RD")
    start = 5 if is_workspace else 0
    if data[start : start + 2] == b"X\n":
        parser = _QuickParser(
            memoryview(data)[start + 2 :],
            expand_altrep=True,
            altrep_constructor_dict=DEFAULT_ALTREP_MAP,
        )
        root = parser.parse_all().object
    else:
        if data[start : start + 1] not in (b"A", b"B"):
            raise ValueError("it does not start as R's files do")
        root = parse_data(data, extension=".rda" if is_workspace else ".rds").object
    return _tagged(root) if is_workspace else {"": root}


def _resolved(node: RObject) -> RObject:
    return node.referenced_object or node


def _tagged(node: RObject | None) -> dict[str, RObject]:
    items = {}
    while node is not None and node.info.type is RObjectType.LIST and node.tag is not None:
        name = _resolved(node.tag).value
        items[_decoded(name.value, name.info.gp)] = _resolved(node.value[0])
        node = node.value[1]
    return items


def attributes(node: RObject) -> dict[str, RObject]:
    """The attributes, which for an S4 object are its slots. R stores an empty slot as a symbol."""
    found = _tagged(node.attributes)
    return {name: part for name, part in found.items() if part.info.type is not RObjectType.SYM}


def items(node: RObject) -> dict[str, RObject]:
    """The parts of a list by name. Those without one go by their position."""
    parts = [_resolved(part) for part in node.value]
    names = strings(found) if (found := attributes(node).get("names")) else [""] * len(parts)
    return {names[at] or str(at + 1): part for at, part in enumerate(parts)}


def is_vector(node: RObject) -> bool:
    """Whether a data frame's column has one value a row, as a nested table or matrix has not."""
    about = attributes(node)
    if node.info.type is RObjectType.S4:
        return "Rle" in classes(node)
    if node.value is None:
        return False
    is_wide = "dim" in about and np.prod(about["dim"].value[1:]) > 1
    return not is_wide and "row.names" not in about and "POSIXlt" not in classes(node)


def classes(node: RObject) -> list[str]:
    return strings(found) if (found := attributes(node).get("class")) else []


def strings(node: RObject) -> list[str]:
    """A vector as text, with "" for NA."""
    if node.info.type is RObjectType.STR:
        return [
            item if isinstance(item, str) else _decoded(item.value, item.info.gp)
            for item in node.value
        ]
    return [] if node.value is None else column(node).cast(pa.string()).fill_null("").to_pylist()


def column(node: RObject) -> pa.Array:
    """A column of a data frame, with its factor levels and dates spelled out."""
    if node.info.type is RObjectType.STR:
        return pa.array(strings(node), pa.large_string())
    if node.info.type is RObjectType.S4:
        runs = attributes(node)
        lengths = runs["lengths"].value
        return column(runs["values"]).take(np.repeat(np.arange(len(lengths)), lengths))
    if not isinstance(node.value, np.ndarray):
        return pa.array(["; ".join(strings(item)) for item in node.value], pa.large_string())
    numbers = np.ma.getdata(node.value)
    is_missing = np.ma.getmaskarray(node.value) | (numbers != numbers)
    values, kinds = pa.array(numbers, mask=is_missing), classes(node)
    if "factor" in kinds:
        levels = pa.array(["", *strings(attributes(node)["levels"])])
        return levels.take(values).dictionary_encode()
    if "Date" in kinds:
        return values.cast(pa.int32(), safe=False).cast(pa.date32())
    if "POSIXct" in kinds:
        return values.cast(pa.int64(), safe=False).cast(pa.timestamp("s"))
    if "integer64" in kinds:
        return pa.array(numbers.view(np.int64), mask=numbers.view(np.int64) == -(2**63))
    if numbers.dtype == bool:
        return pa.array(np.where(numbers, "TRUE", "FALSE"), mask=is_missing)
    return values
