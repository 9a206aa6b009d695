"""The datasets that leave plain files for the user."""

from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import AbstractDataset

from taxasift.report.files import LISTING, ReportFiles
from taxasift.storage.publishing import Publication


class FilesDataset(AbstractDataset):
    """Saves a mapping from relative paths to bytes, and loads as the list of those paths."""

    _listing = ".predicted.json"

    def __init__(self, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        self.publication = self.last_used = Publication(Path(filepath), self._listing)
        self.metadata = metadata

    def load(self) -> list[str]:
        return self.last_used.names()

    def save(self, data: Any) -> None:
        self.publication.replace(data)

    def _exists(self) -> bool:
        """Never, so that every run rewrites the files."""
        return False

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.publication.folder}


class ReportDataset(FilesDataset):
    """A run that failed or stopped short of any answer leaves the last answers where they are."""

    _listing = LISTING

    @property
    def is_set_aside(self) -> bool:
        return self.last_used != self.publication

    def save(self, data: ReportFiles) -> None:
        aside = Publication(self.publication.folder / "unfinished", LISTING)
        self.saved, published = data, self._published_answers()
        failed = {each.name for each in data.results if each.failure}
        if any(each.answer and not each.failure for each in data.results):
            would_lose = published & failed
        else:
            would_lose = published if failed else published & {each.name for each in data.results}
        self.last_used = aside if would_lose else self.publication
        self.last_used.replace(data.files)
        if not would_lose:
            aside.withdraw()

    def _published_answers(self) -> set[str]:
        try:
            rows = pd.read_csv(self.publication.folder / "summary.csv", dtype=str, na_filter=False)
            return {
                f"{row.dataset}.{row.target}" for row in rows.itertuples() if row.answer != "failed"
            }
        except (OSError, ValueError, AttributeError):
            return set()
