"""The last defence against a stack of ranks that nothing in the file marks as one."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.errors import quote_some
from taxasift.io.community import RawTable
from taxasift.io.names import UNIT, VARIANT, looks_like

# The sums are among the largest rows, and a few dozen samples show them.
_N_SUMS, _N_PARTS, _N_SAMPLES, _MOST_TERMS = 40, 1000, 48, 30
# Rounding, and reads that were assigned to a clade but to none of its members.
_TOLERANCE = 0.02


def hidden_sums(table: RawTable) -> str:
    """An example in words, if many rows hold the reads of other rows. Otherwise nothing."""
    return _sums(table) or _named_parts(table) or _twins(table)


def _named_parts(table: RawTable) -> str:
    """Rows whose names go on from another row's, which holds at least as much as they do."""
    ids, parents = table.taxa.index, {}
    above: list[tuple[str, int]] = []
    order = np.flatnonzero(~looks_like(ids, rf"{VARIANT}|\d+$"))
    for name, at in sorted(zip(ids[order].tolist(), order.tolist(), strict=True)):
        while above and not name.startswith(above[-1][0]):
            above.pop()
        if above and name[len(above[-1][0]) :][:1] in tuple(" ./:_,>@-"):
            parents[at] = above[-1][1]
        above.append((name, at))
    if len(set(parents.values())) < 5 or 5 * len(parents) < len(ids):
        return ""
    ratios = held(table.counts, np.array(list(parents)), np.array(list(parents.values())))
    if len(ratios) < 20 or np.mean(ratios > 0.98) < 0.9:
        return ""
    part, whole = next(iter(parents.items()))
    return f"{quote_some([ids[whole]])} holds {quote_some([ids[part]])}, and so do many such rows"


def held(counts: Any, children: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Each parent's value over the sum of its children's, in each sample that has any of them."""
    links = (np.ones(len(children)), (children, parents))
    below = (counts @ sparse.csr_array(links, shape=(counts.shape[1],) * 2)).tocoo()
    return counts.tocsr()[below.row, below.col] / below.data if below.nnz else below.data


def _twins(table: RawTable) -> str:
    """Kraken's clades exceed their parts, but one with a single member often equals it."""
    counts, ids = table.counts, table.taxa.index
    if counts.shape[0] < 4 or looks_like(ids[:2000], UNIT).mean() > 0.5:
        return ""
    # Functions that were worked out from the same genomes are often equal, but are no whole reads.
    if (counts.data != np.floor(counts.data)).any():
        return ""
    # Rare taxa are equal by chance.
    rows = np.flatnonzero(((counts != 0).sum(axis=0) >= 4) & (counts.sum(axis=0) >= 100))
    keys = pd.Index((np.random.default_rng(0).random(counts.shape[0]) @ counts)[rows])
    if (is_twin := keys.duplicated()).sum() < max(10, len(rows) / 14):
        return ""
    pair = ids[rows[keys == keys[is_twin.argmax()]]][:2]
    return f"{quote_some(pair)} are equal, and {is_twin.sum() - 1} more rows equal another"


def _sums(table: RawTable) -> str:
    counts, ids = table.counts, table.taxa.index
    order = np.argsort(-counts.sum(axis=0), kind="stable")[:_N_PARTS]
    top = ids[order[:_N_SUMS]]
    # Genes and sequence variants of one genome do add up to each other, yet are no ranks.
    may_be_sum = ~looks_like(top, UNIT)
    if may_be_sum.sum() < 2:
        return ""
    totals = counts.sum(axis=1)
    samples = np.flatnonzero(totals > 0)
    samples = samples[:: len(samples) // _N_SAMPLES + 1]
    if len(samples) < 2:
        return ""
    values = counts[:, order][samples].toarray().T
    steps = np.diff(np.sort(values, axis=0), axis=0, prepend=0)
    unit = np.where(steps > 1e-9 * values.max(axis=0), steps, np.inf).min(axis=0)
    shares, unit = values / totals[samples], unit / totals[samples]
    shares = shares[by_size := np.argsort(-shares.sum(axis=1), kind="stable")]
    tested = np.flatnonzero(np.isin(by_size, np.flatnonzero(may_be_sum)))
    sums = {at: terms for at in tested.tolist() if (terms := _terms(shares, at, unit))}
    n_true = sum(len(terms) > 1 for terms in sums.values())
    share = shares[list(sums)].sum() / shares[by_size < _N_SUMS].sum()
    if share <= 0.2 or (n_true < 2 and len(sums) < 4):
        return ""
    at = max(sums, key=lambda at: min(len(sums[at]), 2))
    names = ids[order[by_size]]
    return (
        f"{quote_some([names[at]])} is the sum of {quote_some(names[sums[at]])}, and at least "
        f"{len(sums) - 1} more rows are such sums"
    )


def _terms(shares: np.ndarray, row: int, unit: np.ndarray) -> list[int]:
    """The smaller rows that add up to this one, if chance cannot explain that they do."""
    whole = shares[row]
    rest, slack = whole.copy(), 1e-4 * whole + unit / 2
    fitting = np.arange(row + 1, len(shares))
    terms: list[int] = []
    while len(terms) < _MOST_TERMS and np.abs(rest).sum() > slack.sum():
        fitting = fitting[(shares[fitting] <= rest + slack).all(axis=1)]
        if not len(fitting) or not shares[fitting[0]].any():
            break
        terms.append(int(fitting[0]))
        rest, fitting = rest - shares[fitting[0]], fitting[1:]
        # The match must tell more about the row than it took to pick its terms.
        evidence = np.log(
            np.maximum(np.minimum(whole, whole.std()) / np.maximum(np.abs(rest), unit), 1)
        ).sum()
        if (
            np.abs(rest).sum() <= _TOLERANCE * whole.sum()
            and evidence > len(terms) * np.log(len(shares)) + 8
        ):
            return terms
    return []
