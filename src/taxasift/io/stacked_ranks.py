"""Keeping one rank of a MetaPhlAn or Kraken profile, which lists each read at every rank."""

import re

import numpy as np
from scipy import sparse

from taxasift.errors import InputError, suggest
from taxasift.io.community import RawTable, Remarks
from taxasift.io.names import looks_like
from taxasift.io.orientation import Clues
from taxasift.io.taxonomy import ranked_names


def one_rank(
    table: RawTable, rank: str | None, file: object, clues: Clues, remarks: Remarks
) -> RawTable:
    if not looks_like(table.taxa.index, ".*[|;]").any():
        return table
    ids = table.taxa.index.tolist()
    parents = _parents(ids)
    if not _is_stacked(table.counts, parents, ids):
        return table
    ranks = np.array([next(reversed(ranked_names(name))) for name in ids])
    # A line such as UNCLASSIFIED belongs to no rank, and completes each of them.
    is_loose = np.array([not re.search(r"[|;]|__", name) for name in ids])
    is_loose[parents[parents >= 0]] = False
    by_depth = sorted(range(len(ids)), key=lambda at: len(re.findall("[|;]", ids[at])))
    present = list(dict.fromkeys(ranks[at].item() for at in by_depth if not is_loose[at]))
    if rank is None:
        trained = ranks[table.taxa.index.isin(clues.known_taxa(ids)) & ~is_loose]
        rank = trained[0] if len(trained) else "species" if "species" in present else present[-1]
    if (rank := rank.lower()) not in present:
        raise InputError(f"{file} has no rows of `rank` {rank!r}. {suggest(rank, present)}")
    kept = (ranks == rank) | is_loose
    # NCBI has clades of one rank inside another, as a species within a species.
    kept &= ~((parents >= 0) & kept[parents])
    remarks.leave_out("taxon", table.taxa.index[~kept], f"not at the rank {rank}")
    remarks.notes.append(
        f"The table stacks several ranks; only its {kept.sum():,} {rank} rows were read, "
        "so that nothing is counted twice."
    )
    return table.take_taxa(np.flatnonzero(kept))


def _parents(ids: list[str]) -> np.ndarray:
    """The position of each lineage's nearest ancestor in the table, or -1."""
    parents = np.full(len(ids), -1)
    lineages = [(at, name) for at, name in enumerate(ids) if "|" in name or ";" in name]
    position_of = {name.rstrip(";"): at for at, name in enumerate(ids)}
    for at, name in lineages:
        name = name.rstrip(";")
        while parents[at] < 0 and (cut := max(name.rfind("|"), name.rfind(";"))) > 0:
            name = name[:cut]
            parents[at] = position_of.get(name, -1)
    return parents


def _is_stacked(counts: sparse.csr_array, parents: np.ndarray, ids: list[str]) -> bool:
    """Whether ancestors hold their descendants' reads, not just those unassigned below them."""
    children = np.flatnonzero(parents >= 0)
    if not len(children):
        return False
    links = (np.ones(len(children)), (children, parents[children]))
    below = counts @ sparse.csr_array(links, shape=(len(parents), len(parents)))
    if not below.nnz:
        return False
    ratios = counts[below.nonzero()] / below.data
    depths = np.array([len(re.findall("[|;]", name.rstrip(";"))) for name in ids])
    n_with_parent = np.count_nonzero(depths[children] == depths[parents[children]] + 1)
    # MetaPhlAn's ranks add up. Kraken's may exceed their parts, but it lists every ancestor.
    adds_up = np.mean(np.abs(ratios - 1) < 0.02) > 0.5
    is_complete = n_with_parent >= 0.8 * np.count_nonzero(depths)
    return bool(adds_up or (is_complete and np.mean(ratios > 0.98) > 0.75))
