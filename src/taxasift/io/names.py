"""The names that pipelines and people give to rows and columns."""

from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Texts: TypeAlias = list[str] | np.ndarray | pd.Index

RANKS = (
    *("domain", "superkingdom", "kingdom", "supergroup", "division", "subdivision", "phylum"),
    *("subphylum", "class", "subclass", "order", "suborder", "family", "subfamily", "lineage"),
    *("clade", "tribe", "genus", "species", "strain"),
)
RANK_OF_LETTER = {
    "d": "domain",
    "k": "kingdom",
    "p": "phylum",
    "c": "class",
    "o": "order",
    "f": "family",
    "g": "genus",
    "s": "species",
    "t": "strain",
}

# These match a whole name in any letter case, without its spaces and punctuation.
SAMPLE_ID = r"samples?(id|name|code|label)?s?"
TAXON_ID = r"(z?otu|asv|esv|feature|observation)s?(id|name|rep)?|cladename|tax(on|a)(id|name)"
ANY_ID = rf"{SAMPLE_ID}|{TAXON_ID}|id|rownames?"
LINEAGE = r"taxonomy|taxon|taxa|(consensus)?lineage|classification|taxpath"
NUMBERED_RANK = r"(rank|level|ta|taxonomy)\d\d?"
TAXONOMY = "|".join([LINEAGE, NUMBERED_RANK, *RANKS])
TOTAL = (
    r"(grand|row|col|column)?(total|sum)s?(reads|counts?|abundance)?"
    r"|(n|num)?reads|(read)?depth|mean|average"
)
ABOUT_A_TAXON = (
    r"confidence|size|length|(ncbi|clade)?tax(onomy)?id|taxonomylvl|(rep|representative)?seq(uence)?"
    r"|p?ident(ity)?|evalue|bitscore|similarity|prevalence|abundance"
)

# These match the start of an ID as it is written.
LINEAGE_ID = r"([a-zA-Z]|sk|D_\d+)__|[^;|]+[;|](__|[^;|]*[;|])"
TAXON_LIKE = rf"{LINEAGE_ID}|[ACGTN]{{30}}|[0-9a-f]{{32}}$|(?i:(z?otu|asv|esv|taxa|taxon)[_. -]?\d)"


def is_named(names: Texts, pattern: str) -> np.ndarray:
    texts = _as_arrow(names)
    # Nearly every ID is ruled out by its number or its length, which is quick to see.
    is_word = (pc.binary_length(texts).to_numpy() < 40) & ~matching(texts, r"\d{3}")
    keys = pc.replace_substring_regex(pc.utf8_lower(texts.filter(is_word)), r"[\s#_.:()-]+", "")
    is_word[is_word] = matching(keys, rf"^({pattern})$")
    return is_word


def looks_like(ids: Texts, pattern: str) -> np.ndarray:
    return matching(_as_arrow(ids), rf"^(?:{pattern})")


def matching(texts: pa.Array, pattern: str, among: np.ndarray | None = None) -> np.ndarray:
    """Which texts hold the pattern. Those outside the mask `among` are not even tried."""
    if among is None:
        return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
    found = np.zeros(len(texts), dtype=bool)
    found[among] = matching(texts.filter(among), pattern)
    return found


def is_empty(texts: pa.Array) -> np.ndarray:
    """Which cells say that there is no count."""
    is_short = pc.binary_length(texts).to_numpy() <= 4
    return matching(texts, r"(?i)^(|na|n/a|nan|null|-)$", among=is_short)


def _as_arrow(names: Texts) -> pa.Array:
    texts = pa.array(names, pa.large_string())
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
