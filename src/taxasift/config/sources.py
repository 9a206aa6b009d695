"""Where a dataset's files are, and how its samples and targets are chosen."""

import codecs
import datetime
import re
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    FiniteFloat,
    field_validator,
    model_validator,
)

from taxasift.config.section import Section
from taxasift.types import Task


def as_list(given: Any) -> Any:
    if given is None:
        return []
    return given if isinstance(given, list | tuple) else [given]


def _spelled_out(given: Any) -> Any:
    """YAML reads yes, false and 2020-01-31 as other things than text."""
    return str(given).lower() if isinstance(given, bool | datetime.date) else given


def _quoted(given: Any) -> Any:
    if not isinstance(given, str):
        raise ValueError(
            f"put the sample ID {given!r} in quotes: YAML reads 010 as 8 and 1.10 as 1.1"
        )
    return given.strip()


def _compilable(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


Label = Annotated[str, BeforeValidator(_spelled_out)]
Labels = Annotated[list[Label], BeforeValidator(as_list)]
SampleIds = Annotated[list[Annotated[str, BeforeValidator(_quoted)]], BeforeValidator(as_list)]
Pattern = Annotated[str, AfterValidator(_compilable)]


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


class GroupPattern(Section):
    """A group that is part of the sample ID: the first bracketed part of a regular expression."""

    pattern: Pattern


class SampleRules(Section):
    """Settings allowed for a dataset and for each of its targets. See docs/curation.md."""

    group: Label | GroupPattern | None = None
    covariates: Labels = Field(default_factory=list)
    min_reads: Annotated[FiniteFloat, Field(ge=0)] | None = None
    keep: dict[Label, Labels] = Field(default_factory=dict)
    drop: dict[Label, Labels] = Field(default_factory=dict)
    keep_samples: SampleIds = Field(default_factory=list)
    drop_samples: SampleIds = Field(default_factory=list)
    missing: Labels = Field(default_factory=list)
    merge: dict[Label, Labels] = Field(default_factory=dict)
    positive: Label | None = None

    @field_validator("group", mode="before")
    @classmethod
    def _check_pattern_alone(cls, given: Any) -> Any:
        """Give one message about a bad pattern, not one for each member of the union."""
        if given is False:  # as YAML reads `no`
            return "none"
        return GroupPattern(**given) if isinstance(given, dict) else given


class Target(SampleRules):
    """A metadata column to predict."""

    column: Label
    task: Task | None = None
    log: bool = False
    bins: Annotated[int, Field(ge=2)] | list[FiniteFloat] | None = None

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.bins is not None and (self.log or self.task == "regression"):
            raise ValueError("`bins` makes classes, so it goes with neither `log` nor regression")
        if self.log and self.task == "classification":
            raise ValueError("`log` needs a numeric target, but `task` is classification")
        if isinstance(self.bins, list) and (not self.bins or self.bins != sorted(set(self.bins))):
            raise ValueError(f"`bins` must list rising edges, not {self.bins}")
        return self
