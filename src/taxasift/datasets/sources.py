"""Datasets that stand for the user's own files, which the parameters name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd
from kedro.io import AbstractDataset, DatasetError

from taxasift.datasets.stage import Origin, StageDataset
from taxasift.errors import InputError
from taxasift.io import Community, checksums, read_community, source_files
from taxasift.simulation import demo_study
from taxasift.spec.sources import Sources
from taxasift.spec.study import Prediction
from taxasift.storage.digests import code_version, digest
from taxasift.storage.records import read_manifest


@dataclass(frozen=True)
class Source(Origin):
    """A dataset's files, or without `sources` the simulated demo."""

    sources: Sources | None
    root: Path

    @classmethod
    def of_new_table(cls, prediction: Prediction, root: Path) -> Self | None:
        return cls(Sources(**prediction.model_dump()), root) if prediction.counts else None

    @cached_property
    def checksums(self) -> dict[str, str]:
        files = source_files(self.sources, self.root) if self.sources else {}
        return checksums(path for paths in files.values() for path in paths)

    def key(self) -> str:
        return digest(code_version(), self.sources, self.checksums)

    def labels(self) -> dict[str, Any]:
        return {"checksums": self.checksums}

    def read(self, known_taxa: pd.Index | None = None) -> Community:
        if self.sources is not None:
            return read_community(self.sources, self.root, known_taxa=known_taxa)
        demo = demo_study()
        notes = [
            "These data are simulated.",
            *(f"Planted for {name}: {', '.join(taxa)}." for name, taxa in demo.planted.items()),
        ]
        return Community(demo.table, demo.metadata.astype(str), notes)


class CommunityDataset(StageDataset):
    """A dataset's files as read: once for all its targets, and again only when they change."""

    def state(self) -> str:
        return self._manifest()["key"]

    def checksums(self) -> dict[str, str]:
        return self._manifest()["checksums"]

    def _manifest(self) -> dict[str, Any]:
        """Known without reading the files, unless an old version is pinned."""
        if isinstance(self.origin, Source) and not self.is_pinned:
            return {"key": self.origin.key(), **self.origin.labels()}
        if (folder := self.stored_folder()) is None:
            raise InputError(self.why_missing())
        return read_manifest(folder)

    def load(self) -> Community:
        if isinstance(self.origin, Source) and not self.is_pinned and not self.stored_folder():
            self.save(self.origin.read())
        return super().load()


class _ReadOnly(AbstractDataset):
    def __init__(self, metadata: dict[str, Any] | None = None) -> None:
        self.metadata = metadata

    def save(self, data: Any) -> None:
        raise DatasetError("taxasift never writes to your input files.")

    def _exists(self) -> bool:
        return True

    def _describe(self) -> dict[str, Any]:
        return {}


class ChecksumsDataset(_ReadOnly):
    """The SHA-256 of each of a dataset's files, by name."""

    community: CommunityDataset

    def state(self) -> str:
        return self.community.state()

    def load(self) -> dict[str, str]:
        return self.community.checksums()


class NewTableDataset(_ReadOnly):
    """Loads as a function that reads the table of new samples, given the taxa to look for."""

    source: Source | None = None

    def state(self) -> str:
        return self.source.key() if self.source else "missing"

    def load(self) -> Callable[[pd.Index], Community]:
        if self.source is None:
            raise InputError(
                "Name the table of new samples: "
                "kedro run --pipelines prediction --params prediction.counts=FILE"
            )
        self.state()  # a missing file is refused here, before any model is refitted
        return self.source.read
