"""The account of every sample and taxon that went in."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from taxasift.curation.values import metadata_column
from taxasift.io.community import Community


@dataclass(frozen=True)
class Ledger:
    """What curation kept and dropped.

    Attributes
    ----------
    entries : DataFrame
        `kind` ("sample" or "taxon"), `id`, `kept` and `reason` ("" where kept).
    notes : list of str
        Sentences for the report, starting with those from reading.
    checksums : dict
        The SHA-256 of each input file, by name.
    n_unread : int
        How many of the last entries never were in the table, such as spare metadata rows.
    """

    entries: pd.DataFrame
    notes: list[str]
    checksums: dict[str, str] = field(default_factory=dict)
    n_unread: int = 0

    @property
    def dropped(self) -> pd.DataFrame:
        """The entries that curation removed from the table."""
        return self.entries.head(len(self.entries) - self.n_unread).query("not kept")


class Bookkeeper:
    """Keeps the first reason for dropping each sample and taxon."""

    def __init__(self, community: Community) -> None:
        self.community = community
        self.notes: list[str] = []
        self.sample_reasons = np.full(len(community.table.samples), "", dtype=object)
        self.taxon_reasons = np.full(len(community.table.taxa), "", dtype=object)

    @property
    def kept(self) -> np.ndarray:
        """The mask of the table's samples that are still in."""
        return self.sample_reasons == ""

    def drop(self, samples: np.ndarray | pd.Series, reason: str) -> None:
        self.sample_reasons[np.asarray(samples, dtype=bool) & self.kept] = reason

    def column(self, name: str) -> pd.Series:
        """A metadata column for all of the table's samples, empty for those already dropped."""
        values = metadata_column(self.community, name)
        return values.where(self.kept, "")

    def losses(self) -> str:
        return _tally(self.sample_reasons) or "none"

    def close(self) -> Ledger:
        table = self.community.table
        parts = []
        notes = [*self.community.notes, *self.notes]
        for kind, plural, ids, reasons in (
            ("sample", "samples", table.samples, self.sample_reasons),
            ("taxon", "taxa", table.taxa, self.taxon_reasons),
        ):
            parts.append(pd.DataFrame({"kind": kind, "id": ids, "reason": reasons}))
            dropped = f" Dropped: {tally}." if (tally := _tally(reasons)) else ""
            notes.append(f"Kept {(reasons == '').sum():,} of {len(ids):,} {plural}.{dropped}")
        if self.community.left_out:
            parts.append(pd.DataFrame(self.community.left_out, columns=parts[0].columns))
        entries = pd.concat(parts, ignore_index=True).astype(str)
        entries.insert(2, "kept", entries["reason"] == "")
        return Ledger(entries, notes, self.community.checksums, len(self.community.left_out))


def _tally(reasons: np.ndarray) -> str:
    counts = Counter(reasons[reasons != ""]).most_common()
    return "; ".join(f"{count:,} ({reason})" for reason, count in counts)
