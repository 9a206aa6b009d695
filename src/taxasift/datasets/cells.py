"""The folder of cached cells, as an input of the nodes that fit things."""

from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DatasetError

from taxasift.grid.cells import CellCache


class CellsDataset(AbstractDataset):
    def __init__(self, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        self._folder = Path(filepath)
        self.metadata = metadata

    def load(self) -> CellCache:
        return CellCache(self._folder)

    def save(self, data: Any) -> None:
        raise DatasetError("Cells are saved one by one, as they complete.")

    def _exists(self) -> bool:
        return True

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._folder}
