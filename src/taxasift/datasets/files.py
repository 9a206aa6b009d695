"""The newest results as plain files, beside whatever else the user keeps in that folder."""

import json
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset

from taxasift.storage.atomic import replacing


class FilesDataset(AbstractDataset):
    """Saves a mapping from relative paths to bytes, and loads as the list of those paths.

    Files that an earlier save wrote and this one does not are removed. No other file is touched.

    Parameters
    ----------
    listing : str
        The name of the hidden file that records what was written.
    """

    def __init__(self, filepath: str, listing: str, metadata: dict[str, Any] | None = None) -> None:
        self.folder = Path(filepath)
        self._listing = self.folder / listing
        self.metadata = metadata

    def load(self) -> list[str]:
        return self._read_listing()["files"]

    def save(self, data: dict[str, bytes]) -> None:
        stale = [name for name in self.load() if name not in data]
        for path in filter(Path.exists, map(self._inside, [*data, *stale])):
            path.open("ab").close()  # on Windows, a file that is open in Excel cannot be replaced
        # Everything is written before anything is renamed, so a full disk spoils no earlier file.
        with ExitStack() as renames:
            for name, content in data.items():
                renames.enter_context(replacing(self._inside(name))).write_bytes(content)
            self._write_listing([*data, *stale])
        for name in stale:
            self._inside(name).unlink(missing_ok=True)
            for parent in Path(name).parents[:-1]:
                with suppress(OSError):  # it still holds other files
                    (self.folder / parent).rmdir()
        self._write_listing(list(data))

    def stamp(self, origin: list[str]) -> None:
        """Record what the files came from."""
        self._write_listing(self.load(), origin)

    def withdraw_unless(self, origin: list[str]) -> None:
        """Remove the files if they came from something else."""
        listing = self._read_listing()
        if listing["files"] and listing["origin"] != origin:
            self.save({})

    def _inside(self, name: str) -> Path:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise ValueError(f"{name!r} lies outside {self.folder}")
        return self.folder / name

    def _read_listing(self) -> dict[str, Any]:
        try:
            return json.loads(self._listing.read_bytes())
        except (FileNotFoundError, ValueError):
            return {"files": [], "origin": None}

    def _write_listing(self, files: list[str], origin: list[str] | None = None) -> None:
        with replacing(self._listing) as partial:
            partial.write_text(json.dumps({"files": files, "origin": origin}), encoding="utf-8")

    def _exists(self) -> bool:
        """Never, so that every run rewrites the files."""
        return False

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.folder}
