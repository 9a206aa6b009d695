"""The datasets that a run only reads: the user's own files, and the engine."""

from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DatasetError

from taxasift.engine.engine import Engine
from taxasift.engine.fits import FitCache
from taxasift.io import checksums, source_files
from taxasift.io.inputs import InputFiles
from taxasift.spec.sources import FILE_ROLES, Sources
from taxasift.spec.study import Compute
from taxasift.storage.digests import digest


class _Input(AbstractDataset):
    def __init__(self, filepath: str = "", metadata: dict[str, Any] | None = None) -> None:
        self.filepath, self.metadata = filepath, metadata

    def save(self, data: Any) -> None:
        raise DatasetError("This is an input, which no node writes.")

    def _exists(self) -> bool:
        return True

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.filepath}


class InputFilesDataset(_Input):
    """The files that one setting names or, for any other `role`, all those of `sources`."""

    sources: Sources
    role: str
    root: Path

    @cached_property
    def _files(self) -> InputFiles:
        by_role = source_files(self.sources, self.root)
        roles = [self.role] if self.role in FILE_ROLES else by_role
        return InputFiles(self.root, checksums(path for role in roles for path in by_role[role]))

    def state(self) -> str:
        return digest(self._files.checksums) if self.sources.counts or self.role else "missing"

    def load(self) -> InputFiles:
        return self._files


class EngineDataset(_Input):
    """The workers, with the folder of finished fits."""

    compute = Compute()

    def state(self) -> str:
        """It changes how a result is computed, never what it is."""
        return ""

    def load(self) -> Engine:
        return Engine(self.compute, FitCache(Path(self.filepath)))
