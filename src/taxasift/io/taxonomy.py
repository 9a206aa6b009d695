"""One column per rank, from lineages or from columns of ranks."""

import re
from functools import lru_cache

import numpy as np
import pandas as pd

from taxasift.errors import InputError, quote_some
from taxasift.io import names as known
from taxasift.io.community import Remarks
from taxasift.io.identifiers import find_name, match_ids, refuse_duplicates
from taxasift.io.names import RANK_OF_LETTER, RANKS, is_named, looks_like
from taxasift.spec.sources import SourceFile

RANK_BY_PLACE = ("kingdom", "phylum", "class", "order", "family", "genus", "species", "strain")
_PREFIX = re.compile(r"(?:([a-zA-Z])__|([dkpcofgs]):|sk__|D_\d+__|__)")
_BETWEEN_NAMES = re.compile(r"; *|,(?=[pcofgs]:)|\.+(?=[kpcofgst]__)")
_OLD_PREFIX = re.compile(r"(?<![^|])[dkpcofgst]_")
_OLD_LINEAGE = re.compile(r"[dk]_[^_|][^|]*(\|[kpcofgst]_[^|]*)*")
_CONFIDENCE = re.compile(r"\(\d+(\.\d+)?\)$")
_UNASSIGNED = re.compile(
    r"(?i)na|nan|none|undef|unassigned|unknown|unidentified|(.*_)?unclassified"
)


def taxonomy_of(taxa: pd.DataFrame) -> pd.DataFrame:
    """The ranks found in the text that describes taxa, or else in their IDs."""
    taxa = taxa.loc[:, ~taxa.columns.duplicated()].astype(object).fillna("")
    names = pd.Index([str(name).strip().lower() for name in taxa.columns], dtype=str)
    ranks = {rank: taxa.iloc[:, names.tolist().index(rank)] for rank in RANKS if rank in names}
    lineages = np.flatnonzero(is_named(names, known.LINEAGE))
    numbered = np.flatnonzero(is_named(names, known.NUMBERED_RANK))
    if len(ranks) > (1 if len(lineages) else 0):
        columns = {rank: _mapped(values) for rank, values in ranks.items()}
        return pd.DataFrame(columns, index=taxa.index, dtype=str)
    if len(lineages):
        return _split(taxa.iloc[:, lineages[0]].tolist(), taxa.index)
    if len(numbered):
        return _split(list(map(";".join, taxa.iloc[:, numbered].to_numpy())), taxa.index)
    if looks_like(taxa.index, known.LINEAGE_ID).mean() > 0.5:
        return _split(taxa.index.tolist(), taxa.index)
    return pd.DataFrame(index=taxa.index)


def plain_lineage(lineage: str) -> str:
    """With | between its names, and with two underscores in the prefixes that once had one."""
    plain = _BETWEEN_NAMES.sub("|", lineage.strip().rstrip(";"))
    return _OLD_PREFIX.sub(r"\g<0>_", plain) if _OLD_LINEAGE.fullmatch(plain) else plain


def ranked_names(lineage: str) -> dict[str, str]:
    """A lineage's names by rank. A prefix such as g__ gives the rank; otherwise the place does."""
    parts = plain_lineage(lineage).split("|")
    names: dict[str, str] = {}
    for place, part in enumerate(part for part in parts if part.strip().lower() != "root"):
        rank, name = _rank_and_name(part)
        rank = rank or (RANK_BY_PLACE[place] if place < len(RANK_BY_PLACE) else f"rank {place + 1}")
        names[rank] = name or names.get(rank, "")
    return names or {"root": ""}


@lru_cache(maxsize=2**16)
def _rank_and_name(part: str) -> tuple[str | None, str]:
    name, rank = part.strip(), None
    if prefix := _PREFIX.match(name):
        rank = RANK_OF_LETTER.get((prefix[1] or prefix[2] or "").lower())
        name = name[prefix.end() :]
    name = _CONFIDENCE.sub("", name).strip().strip('"')
    return rank, "" if _UNASSIGNED.fullmatch(name) else name


def _mapped(values: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(values.to_numpy())
    return np.array([_rank_and_name(name)[1] for name in distinct], dtype=object)[codes]


def _split(lineages: list[str], taxa: pd.Index) -> pd.DataFrame:
    codes, distinct = pd.factorize(np.array(lineages, dtype=object))
    ranks = pd.DataFrame(map(ranked_names, distinct), dtype=object).fillna("")
    order = [rank for rank in RANKS if rank in ranks] + [r for r in ranks if r not in RANKS]
    named = [rank for rank in order if (ranks[rank] != "").any()]
    return ranks[named].iloc[codes].set_axis(taxa).astype(str)


def joined_taxonomy(
    taxa: pd.Index, sheet: pd.DataFrame, file: SourceFile, remarks: Remarks
) -> pd.DataFrame:
    """A taxonomy file's ranks for the table's taxa, joined by ID."""
    file.refuse(["count_column", "samples_in", "join_on"])
    text, names = sheet.to_numpy(dtype=object), sheet.columns.tolist()
    if file.columns or names[0] in taxa or looks_like(names[1:2], known.LINEAGE_ID).any():
        # After the strand, SINTAX repeats the lineage as far as it passes the cutoff.
        is_sintax = len(names) == 4 and names[2] in ("+", "-")
        usual = ["id", "", "", "taxonomy"] if is_sintax else ["id", "taxonomy"]
        text, names = np.vstack([np.array(names, dtype=object), text]), file.columns or usual
        names = (names + [""] * text.shape[1])[: text.shape[1]]
    candidates = [names.index(find_name(name, names, file)) for name in file.id_column]
    wanted = set(taxa.tolist())
    best = max(
        candidates or range(len(names)), key=lambda at: len(wanted.intersection(text[:, at]))
    )
    ids = pd.Index(text[:, best], dtype=str)
    positions = match_ids(taxa.tolist(), ids.tolist())
    if (positions < 0).all():
        raise InputError(
            f"{file} describes none of the table's taxa. It has {quote_some(ids, 3)}, and the "
            f"table has {quote_some(taxa, 3)}. Give both the same IDs, or leave `taxonomy` out."
        )
    refuse_duplicates(ids[ids.isin(ids[positions[positions >= 0]])], "taxon", file, "Keep one row.")
    if n_missing := int((positions < 0).sum()):
        remarks.notes.append(f"{n_missing:,} taxa are not in {file.name}, so have no lineage.")
    rows = np.where(positions[:, None] >= 0, text[positions], "")
    new_names = {find_name(old, names, file): new for old, new in file.rename.items()}
    renamed = [new_names.get(name, name) for name in names]
    ranks = taxonomy_of(pd.DataFrame(rows, taxa, renamed, dtype=object))
    if ranks.columns.empty:
        raise InputError(
            f"{file} has no column of lineages or ranks, only {quote_some(names)}. Call one "
            "'taxonomy' or 'genus', in the file or with `rename`."
        )
    return ranks
