"""Where a dataset's files are, and how they are read."""

import codecs
from pathlib import PurePath
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from taxasift.spec.section import Section
from taxasift.spec.values import Label, Labels, Pattern, as_list


class SourceFile(Section):
    """One input file. A bare path stands for `{path: ...}`. See docs/formats.md."""

    path: str
    sheet: str | None = None
    member: str | None = None
    id_column: Labels = Field(default_factory=list)
    samples_in: Literal["rows", "columns"] | None = None
    encoding: str = "utf-8"
    decimal: Literal[".", ","] | None = None
    columns: Labels = Field(default_factory=list)
    rename: dict[Label, Label] = Field(default_factory=dict)
    join_on: Label | None = None

    @field_validator("encoding")
    @classmethod
    def _refuse_unknown_encoding(cls, encoding: str) -> str:
        try:
            codecs.lookup(encoding)
        except LookupError:
            raise ValueError(f"unknown encoding {encoding!r}; try cp1252 or utf-16") from None
        return encoding

    @property
    def name(self) -> str:
        """How reports call the file: without the folders of the user's machine."""
        return PurePath(self.path).name + (f" ({self.sheet})" if self.sheet else "")

    def __str__(self) -> str:
        part = self.sheet or self.member
        return f"{self.path} ({part})" if part else self.path


def _as_file(given: Any) -> Any:
    return given if isinstance(given, dict | SourceFile) else {"path": str(given)}


File = Annotated[SourceFile, BeforeValidator(_as_file)]


class Sources(Section):
    """What reading a dataset needs."""

    counts: File | None = None
    metadata: Annotated[list[File], BeforeValidator(as_list)] = Field(default_factory=list)
    taxonomy: File | None = None
    published: str | None = None
    rank: str | None = None
    id_pattern: Pattern | None = None
    metadata_columns: Labels = Field(default_factory=list)
