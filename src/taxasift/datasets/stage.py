"""A versioned checkpoint between stages, saved atomically and loaded by key."""

import base64
import json
import pkgutil
from functools import reduce
from pathlib import Path, PurePosixPath
from typing import Any

from kedro.io import AbstractVersionedDataset, DatasetError, Version
from kedro_datasets._typing import ImagePreview, TablePreview

from taxasift.storage.digests import digest
from taxasift.storage.records import is_whole, load_record, read_manifest, save_record
from taxasift.storage.versions import mark_current, stored_versions


class Origin:
    """What a dataset must have been made from. This one, for use outside a project, takes any."""

    def key(self) -> str | None:
        return None

    def labels(self) -> dict[str, Any]:
        """What to record in the manifest besides the key."""
        return {}

    def is_current(self) -> bool:
        return True

    def check_pinned(self, manifest: dict[str, Any]) -> None:
        """Refuse a pinned version that does not fit the data around it."""

    def on_save(self) -> None:
        pass


class StageDataset(AbstractVersionedDataset):
    """A dataclass, stored at `<filepath>/<version>/<name>/` together with its key.

    A load takes the newest undamaged version whose key matches the current files, settings and
    upstream versions. Outside a project, where it is given no key, it takes the newest.

    Parameters
    ----------
    holds : str
        The import path of the dataclass.
    shows : str
        The attribute, such as "table.taxonomy", whose data frame Kedro-Viz previews.
    """

    versioned = True

    def __init__(
        self,
        filepath: str,
        holds: str,
        shows: str = "",
        version: Version | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(PurePosixPath(filepath), version)
        self.folder, self._holds, self._shows = Path(filepath), holds, shows
        self.metadata = metadata
        self.may_be_missing = False
        self.origin = Origin()
        self._found: dict[str | None, Path] = {}
        self._loaded: tuple[Path, Any] | None = None

    @property
    def is_pinned(self) -> bool:
        return bool(self._version and self._version.load)

    def stored_folder(self) -> Path | None:
        """The folder that a load would read."""
        key = None if self.is_pinned else self.origin.key()
        if key not in self._found:
            folders = stored_versions(self.folder)[::-1]
            if self._version and self._version.load:
                folders = [Path(self._get_versioned_path(self._version.load))]
            matching = (f for f in folders if key is None or read_manifest(f).get("key") == key)
            if (found := next(filter(is_whole, matching), None)) is None:
                return None
            self._found[key] = found
        return self._found[key]

    def state(self) -> str:
        """A hash of the content, so that saving the same again invalidates nothing."""
        folder = self.stored_folder()
        return "missing" if folder is None else digest(read_manifest(folder)["files"])

    def mark_current(self) -> None:
        """Record the version behind the published results, for readers that have no key."""
        if folder := self.stored_folder():
            mark_current(folder)

    def is_settled(self) -> bool:
        folder = self.stored_folder()
        return folder is not None and not read_manifest(folder)["provisional"]

    def why_missing(self) -> str:
        name = ".".join(self.folder.parts[-3:])
        if self._version and self._version.load:
            return f"{name} has no undamaged version {self._version.load!r}."
        return f"{name} has not been computed for the current files, settings and taxasift."

    def load(self) -> Any:
        folder = self.stored_folder()
        if folder is None:
            if self.may_be_missing:
                return None
            raise DatasetError(f"{self.why_missing()} Use `kedro run`, or load an older version.")
        if self.is_pinned:
            self.origin.check_pinned(read_manifest(folder))
        if self._loaded is None or self._loaded[0] != folder:
            self._loaded = (folder, load_record(pkgutil.resolve_name(self._holds), folder))
        return self._loaded[1]

    def save(self, data: Any) -> None:
        key, folder = (
            self.origin.key(),
            Path(self._get_versioned_path(str(self.resolve_save_version()))),
        )
        provisional = getattr(data, "is_provisional", False)
        save_record(data, folder, key=key, provisional=provisional, **self.origin.labels())
        self._found[key], self._loaded = folder, None
        self.origin.on_save()

    def resolve_load_version(self) -> str | None:
        """Kedro checks that a save became the version to load, which a pin is meant to prevent."""
        folder = None if self.is_pinned else self.stored_folder()
        return folder.parent.name if folder else self.resolve_save_version()

    def preview(self, nrows: int = 20) -> TablePreview:
        table = reduce(getattr, self._shows.split("."), self.load())
        table = (table() if callable(table) else table).head(nrows).iloc[:, :20]
        shown = json.loads(table.to_json(orient="split", double_precision=4))
        return TablePreview(shown)

    def _copy(self, **overwrite_params: Any) -> "StageDataset":
        """Kedro copies a dataset to load one version by name, whatever it was made from."""
        version = overwrite_params.get("_version", self._version)
        return type(self)(self.folder.as_posix(), self._holds, self._shows, version, self.metadata)

    def _release(self) -> None:
        super()._release()
        self._loaded = None

    def _exists(self) -> bool:
        return self.stored_folder() is not None and self.origin.is_current()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath, "holds": self._holds}


class FiguresDataset(StageDataset):
    """Stored figures, of which Kedro-Viz shows the one named by `shows`, or else the first."""

    def preview(self) -> ImagePreview:  # type: ignore[override]
        figures = self.load().table.set_index("name")["png"]
        if figures.empty:
            raise DatasetError("There is nothing to draw yet.")
        return ImagePreview(base64.b64encode(figures.get(self._shows, figures.iloc[0])).decode())
