"""Which taxa the report shows, and under what names."""

import re
import zlib

import pandas as pd

from taxasift.data.pair import Pair
from taxasift.report.wording import shorten

_PLACEHOLDER = re.compile(
    r"(?i)uncultured|unidentified|unclassified|metagenome|^sp\.?$|^bacterium$"
)
_SEQUENCE = re.compile(r"(?i)[ACGTUN]{30,}")
_PROPER_NAME = re.compile(r"\[?[A-Z][a-z]{2}")
_HASH = re.compile(r"[0-9a-f]{32,}")


def leading_taxa(taxa: pd.DataFrame, most: int, rank: str = "") -> pd.DataFrame:
    """Confirmed taxa first, each kind in order of how often it was selected, with a `name`."""
    rows = taxa[taxa["rank"] == rank].sort_values("confirmed", ascending=False, kind="stable")
    return with_names(rows.head(most).reset_index(drop=True))


def with_names(taxa: pd.DataFrame) -> pd.DataFrame:
    return taxa.assign(name=list(map(taxon_name, taxa["taxon"], taxa["lineage"])))


def taxon_name(taxon: str, lineage: str) -> str:
    """The narrowest telling name in the lineage, and enough of the ID to find the taxon."""
    names = [name for name in lineage.split("; ") if name and not _PLACEHOLDER.search(name)]
    if not names:
        return short_id(taxon, 44)
    # A species epithet or a strain's code says little without the rank above it.
    name = " ".join(names[-1 if _PROPER_NAME.match(names[-1]) else -2 :]).replace("_", " ")
    name = shorten(name, 36, tail=0)
    is_named_by_id = taxon.endswith(names[-1]) and not _SEQUENCE.fullmatch(taxon)
    return name if is_named_by_id else f"{name} ({short_id(taxon, 18)})"


def effect_meaning(pair: Pair) -> str:
    """What a taxon's log2 fold change compares."""
    if not pair.classes:
        return f"per standard deviation of {'log ' * pair.task.log}{pair.target}"
    if len(pair.classes) == 2:
        return f"in {shorten(pair.classes[1])} over {shorten(pair.classes[0])}"
    return "in the class that stands apart over the rest"


def short_id(taxon: str, most: int) -> str:
    """An ID in at most that many characters."""
    if _SEQUENCE.fullmatch(taxon):
        # Amplicons begin and end alike, so only a checksum tells them apart.
        return f"seq {zlib.crc32(taxon.encode()) % 16**6:06x}"
    return f"{taxon[:8]}…" if _HASH.fullmatch(taxon) else shorten(taxon, most)
