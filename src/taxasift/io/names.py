"""The names that pipelines and people give to rows and columns."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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
TOTAL = r"(grand|row|col|column)?(total|sum)s?(reads|counts?|abundance)?|(n|num)?reads|(read)?depth"
ABOUT_A_TAXON = (
    r"confidence|size|length|(ncbi|clade)?tax(onomy)?id|taxonomylvl|(rep|representative)?seq(uence)?"
    r"|p?ident(ity)?|evalue|bitscore|similarity|prevalence|mean|average|abundance"
)

# These match the start of an ID as it is written.
LINEAGE_ID = r"([a-zA-Z]|sk|D_\d+)__|[^;|]+[;|][^;|]*[;|]"
TAXON_LIKE = rf"{LINEAGE_ID}|[ACGTN]{{30}}|[0-9a-f]{{32}}$|(?i:(z?otu|asv|esv|taxa|taxon)[_. -]?\d)"


def is_named(names: Iterable[str], pattern: str) -> np.ndarray:
    texts = pc.utf8_slice_codeunits(pa.array(list(names), pa.large_string()), 0, 40)
    keys = pc.replace_substring_regex(pc.utf8_lower(texts), r"[\s#_.:()-]+", "")
    return matching(keys, rf"^({pattern})$")


def looks_like(ids: Iterable[str], pattern: str) -> np.ndarray:
    return matching(pa.array(list(ids), pa.large_string()), rf"^({pattern})")


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
