"""The last defence against a stack of ranks that nothing in the file marks as one."""

import numpy as np

from taxasift.errors import quote_some
from taxasift.io.community import RawTable
from taxasift.io.names import UNIT, looks_like
from taxasift.io.orientation import Clues

# The sums are among the largest rows, and a few dozen samples show them.
_N_SUMS, _N_PARTS, _N_SAMPLES, _MOST_TERMS = 40, 1000, 48, 30
# Rounding, and reads that were assigned to a clade but to none of its members.
_TOLERANCE = 0.02


def hidden_sums(table: RawTable, clues: Clues) -> str:
    """An example in words, if rows that are sums of other rows hold a good share of the table."""
    counts, ids = table.counts, table.taxa.index
    order = np.argsort(-counts.sum(axis=0), kind="stable")[:_N_PARTS]
    top = ids[order[:_N_SUMS]]
    # Genes and sequence variants of one genome do add up to each other, yet are no ranks.
    may_be_sum = ~looks_like(top, UNIT) & ~top.isin(clues.known_taxa(top))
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
