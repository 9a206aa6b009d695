"""Keeping one level of a table whose rows contain other rows, so that no read counts twice."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.data.lineages import plain_lineage, ranked_names
from taxasift.errors import InputError, suggest
from taxasift.io import names as known
from taxasift.io.community import RawTable, Remarks
from taxasift.io.hidden_sums import held, hidden_sums
from taxasift.io.names import LETTER_OF_RANK, is_named, looks_like, rank_named
from taxasift.io.orientation import Clues

# The values of `rank` that are no rank: each function by its taxa, and every row as it stands.
STRATA, ALL = "strata", "all"
# The rank of a line such as UNCLASSIFIED, which completes each of the others.
_EVERY_RANK = "*"
_LINEAGE = r".*([|;]|\.[a-z]__)|[a-z]__"
_MAIN_RANKS = ("domain", "phylum", "class", "order", "family", "genus", "species")


def one_rank(
    table: RawTable, rank: str | None, file: object, clues: Clues, remarks: Remarks
) -> RawTable:
    rank = rank and (rank_named(rank) or rank.lower())
    if rank == ALL:
        return table
    if (level := one_stratum(table, rank, clues, remarks)) is not None:
        return level
    ranks = _declared_ranks(table)
    if table.is_stacked and ranks is not None:
        return _at_rank(table, ranks, None, rank, file, clues, remarks)

    lineages = _lineages(table)
    parents = np.full(len(table.taxa), -1) if lineages is None else _parents(lineages)
    is_stacked = _is_stacked(table.counts, parents, lineages or [])
    if ranks is not None:
        table = _with_ranked_lineages(table, ranks)
        is_stacked = is_stacked or (parents.max() < 0 and _ranks_are_stacked(table, ranks))
    elif lineages is not None and (is_stacked or rank):
        ranks = _ranks_of(lineages, parents, table.taxa.index)
    # A trained model reads only its own taxa, so no other row can count twice.
    if not is_stacked and not clues.taxa and (sums := hidden_sums(table)):
        # Names such as g__Blautia give their ranks, though not their parents.
        if looks_like(table.taxa.index, r"[a-z]__[^|;]*$").all():
            ranks = _ranks_of(table.taxa.index.tolist(), parents, table.taxa.index)
        elif _declared_ranks(table) is None:
            raise InputError(
                f"{file} seems to stack several ranks, which counts each read several times: "
                f"{sums}. Keep the rows of one rank, or add a column called rank. If the rows "
                f"really are separate, set `rank: {ALL}`."
            )
        is_stacked = True
    if is_stacked and ranks is not None:
        return _at_rank(table, ranks, parents, rank, file, clues, remarks)
    if rank is not None and (ranks is None or set(ranks) - {"", _EVERY_RANK} != {rank}):
        raise InputError(
            f"`rank: {rank}` does not apply to {file}, which lists each read only once. Remove "
            f"the setting. To add up taxa by their lineage, use the transform `aggregate`."
        )
    return table


def one_stratum(
    table: RawTable, rank: str | None, clues: Clues, remarks: Remarks
) -> RawTable | None:
    """The community's functions or their strata, if rows such as "function|species" divide them."""
    ids = table.taxa.index
    if not table.is_stacked and looks_like(ids[:2000], rf"(?:{known.FUNCTION})[^|]*\.g__").any():
        # R has turned the bars into dots.
        ids = ids.str.replace(r"\.(g__.*|unclassified)$", r"|\1", regex=True)
    if table.is_stacked or not (is_part := looks_like(ids, r".*\|")).any():
        return None
    parts = ids[is_part]
    is_of_gene = looks_like(parts, known.FUNCTION)
    if (looks_like(parts, r"[a-z]_[_A-Z]|.*\|.*\|") & ~is_of_gene).mean() > 0.1:
        return None
    functions, _, strata = zip(*(name.rpartition("|") for name in parts.tolist()), strict=True)
    # A taxon lies in one clade, while a species contributes to many functions.
    is_by_taxon = looks_like(list(strata), r"[gs]__|unclassified$")
    if (is_by_taxon | is_of_gene).mean() <= 0.9 and len(set(strata)) > 0.75 * len(strata):
        return None
    has_function = pd.Index(functions).isin(ids)
    has_community = has_function.any()
    # The name of a protein may hold the mark too.
    is_part[is_part] = is_by_taxon | has_function
    if rank == STRATA or (
        rank is None and has_community and clues.known_taxa(table.taxa.index[is_part])
    ):
        return table.take_taxa(np.flatnonzero(~ids.isin(set(functions))))
    if rank is not None:
        raise InputError(
            f"`rank: {rank}` does not apply to a table of functions. Remove it to read the whole "
            f"community's, or set `rank: {STRATA}` for each taxon's part in them."
        )
    if not has_community:
        return table
    remarks.notes.append(
        "The table also divides each function among taxa. Only the rows of the whole community "
        "were read, so that nothing is counted twice."
    )
    return table.take_taxa(np.flatnonzero(~is_part))


def _at_rank(
    table: RawTable,
    ranks: np.ndarray,
    parents: np.ndarray | None,
    rank: str | None,
    file: object,
    clues: Clues,
    remarks: Remarks,
) -> RawTable:
    is_ranked = (ranks != "") & (ranks != _EVERY_RANK)
    place = {name: at for at, name in enumerate(known.RANKS)}
    present = sorted(set(ranks[is_ranked]), key=lambda r: (place.get(r, 99), len(r), r))
    if not present:
        raise InputError(f"{file} has no classified reads. Check the step that made it.")
    if rank is None:
        ids = table.taxa.index
        trained = pd.Series(ranks[ids.isin(clues.known_taxa(ids)) & is_ranked])
        if trained.nunique() > 1 and trained.value_counts().iloc[0] < 0.8 * len(trained):
            # The model was trained with `rank: all`.
            return table
        usual = "species" if "species" in present else present[-1]
        rank = trained.mode()[0] if len(trained) else usual
    if rank not in present:
        raise InputError(f"{file} has no rows of `rank` {rank!r}. {suggest(rank, present)}")
    kept = (ranks == rank) | (ranks == _EVERY_RANK)
    # NCBI has clades of one rank inside another, as a species within a species.
    above, is_inside = parents, np.zeros(len(kept), dtype=bool)
    while above is not None and parents is not None and (above >= 0).any():
        is_inside |= (above >= 0) & kept[above]
        above = np.where(above >= 0, parents[above], -1)
    if (kept := kept & ~is_inside).all():
        return table
    remarks.leave_out("taxon", table.taxa.index[~kept], f"not at the rank {rank}")
    remarks.notes.append(
        f"The table stacks several ranks; only its {kept.sum():,} {rank} rows were read, "
        "so that nothing is counted twice."
    )
    return table.take_taxa(np.flatnonzero(kept))


def _column(table: RawTable, pattern: str) -> list[str] | None:
    found = np.flatnonzero(is_named(table.taxa.columns.astype(str), pattern))
    return table.taxa.iloc[:, found[0]].tolist() if len(found) else None


def _declared_ranks(table: RawTable) -> np.ndarray | None:
    """The column that gives each row's rank."""
    if (given := _column(table, known.RANK)) is None:
        return None
    ranks = np.array(given if table.is_stacked else list(map(rank_named, given)), dtype=object)
    return ranks if table.is_stacked or (ranks != "").any() else None


def _lineages(table: RawTable) -> list[str] | None:
    """The IDs if they are lineages, or else a column in which each row has its own."""
    ids = table.taxa.index
    given = _column(table, known.LINEAGE)
    # A few of NCBI's names hold a semicolon.
    if looks_like(ids, _LINEAGE).mean() > (0 if given is None else 0.5):
        return list(map(plain_lineage, ids.tolist()))
    if given is None or looks_like(ids, known.UNIT).any():
        return None
    # Some tools end a lineage with the taxon's own name, and others just above it.
    names = _column(table, "name|tax(on)?name")
    if names is None and _column(table, known.RANK) and not ids.str.isdigit().all():
        names = ids.tolist()
    lineages = list(map(plain_lineage, given))
    if names and np.mean([a.endswith(b) for a, b in zip(lineages, names, strict=True)]) < 0.5:
        lineages = [f"{a}|{b}".lstrip("|") for a, b in zip(lineages, names, strict=True)]
    return lineages if len(set(lineages)) > 0.9 * len(lineages) else None


def _ranks_of(lineages: list[str], parents: np.ndarray, ids: pd.Index) -> np.ndarray:
    """By prefix, or else by depth. NCBI's lineages skip and add levels, so only their ends tell."""
    is_ncbi = looks_like(ids, _LINEAGE).mean() < 0.1 or "cellular organisms" in "".join(
        lineages[:50]
    )
    if is_ncbi and "__" not in "".join(lineages[:50]):
        is_inner = np.isin(np.arange(len(lineages)), parents) | (np.array(lineages, object) == "")
        return np.where(is_inner, "", "lowest").astype(object)
    ranks = np.array([next(reversed(ranked_names(name))) for name in lineages], dtype=object)
    is_loose = np.array(["|" not in name and "__" not in name for name in lineages])
    is_loose &= looks_like(lineages, known.LEFTOVER) & ~is_named(lineages, "root")
    is_loose[parents[parents >= 0]] = False
    return np.where(is_loose, _EVERY_RANK, ranks)


def _with_ranked_lineages(table: RawTable, ranks: np.ndarray) -> RawTable:
    """Give NCBI's lineages their prefixes, since a name's place in them does not tell its rank."""
    given = _column(table, known.LINEAGE)
    if given is None or any("__" in text for text in given[:50]):
        return table
    if (lineages := _lineages(table)) is None:
        return table
    rank_of = dict(zip(lineages, ranks, strict=True))
    stated = _column(table, "ranklineage") or [""] * len(lineages)
    prefixed = []
    for lineage, listed in zip(lineages, stated, strict=True):
        names, own = lineage.split("|"), dict(enumerate(map(rank_named, listed.split(";"))))
        found = (own.get(at) or rank_of.get("|".join(names[: at + 1])) for at in range(len(names)))
        letters = (LETTER_OF_RANK.get(rank or "") for rank in found)
        prefixed.append("|".join(f"{a}__{b}" for a, b in zip(letters, names, strict=True) if a))
    others = table.taxa.loc[:, ~is_named(table.taxa.columns.astype(str), known.LINEAGE)]
    return replace(table, taxa=others.assign(lineage=prefixed))


def _parents(lineages: list[str]) -> np.ndarray:
    """The position of each lineage's nearest ancestor in the table, or -1."""
    parents = np.full(len(lineages), -1)
    position_of = {name: at for at, name in enumerate(lineages)}
    for at, name in enumerate(lineages):
        while (name := name.rpartition("|")[0]) and name not in position_of:
            pass
        parents[at] = position_of[name] if name else -1
    return parents


def _is_stacked(counts: sparse.csr_array, parents: np.ndarray, lineages: list[str]) -> bool:
    """Whether ancestors hold their descendants' reads, not just those unassigned below them."""
    children = np.flatnonzero(parents >= 0)
    if not len(children) or not len(ratios := held(counts, children, parents[children])):
        return False
    depths = np.array([name.count("|") for name in lineages])
    n_with_parent = np.count_nonzero(depths[children] == depths[parents[children]] + 1)
    # MetaPhlAn's ranks add up. Kraken's may exceed their parts, but never fall short of them.
    adds_up = np.mean(np.abs(ratios - 1) < 0.02) > 0.5
    is_complete = n_with_parent >= 0.8 * np.count_nonzero(depths)
    is_nested = len(set(parents[children])) >= 5 and 4 * len(children) >= len(parents)
    holding = np.mean(ratios > 0.98)
    return bool(adds_up or (is_complete and holding > 0.75) or (is_nested and holding > 0.98))


def _ranks_are_stacked(table: RawTable, ranks: np.ndarray) -> bool:
    """Without lineages: whether each rank holds about as many reads as any below it, or more."""
    main = [rank for rank in _MAIN_RANKS if (ranks == rank).any()]
    if len(main) < 2 or looks_like(table.taxa.index, known.UNIT).any():
        return False
    totals = np.column_stack([table.counts @ (ranks == rank) for rank in main])
    deeper = np.maximum.accumulate(totals[:, ::-1], axis=1)[:, ::-1]
    # NCBI leaves some lineages without a class or an order.
    holds = (totals >= 0.7 * deeper).all(axis=1) & (totals[:, 0] >= 0.98 * deeper[:, 0])
    return bool(holds.mean() > 0.9)
