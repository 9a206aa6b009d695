"""Workflows compared across pairs, by their ranks within each pair.

Both functions take one row per pair and workflow, with the columns `dataset`, `target`, `task`,
`transform`, `selector`, `model`, `score` (NaN where it failed) and `seconds`.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd

from taxasift.inference.false_discoveries import q_values
from taxasift.inference.rank_tests import rank_sum, signed_rank

_PAIR = ["dataset", "target"]
_WORKFLOW = ["transform", "selector", "model"]
_FEWEST_PAIRS = 2


def mean_ranks(frame: pd.DataFrame) -> pd.DataFrame:
    """Each workflow's mean rank and quartiles, over the pairs that ran it. Rank 1 is the best."""
    parts = []
    for task, criterion, ranks in _rank_tables(frame):
        summary = {
            "task": task,
            "criterion": criterion,
            "mean_rank": ranks.mean(axis=1),
            "q1": ranks.quantile(0.25, axis=1),
            "q3": ranks.quantile(0.75, axis=1),
            "n_pairs": ranks.count(axis=1),
        }
        parts.append(pd.DataFrame(summary).sort_values("mean_rank", kind="stable").reset_index())
    return _stack(parts, ["task", "criterion", *_WORKFLOW, "mean_rank", "q1", "q3", "n_pairs"])


def pairwise_tests(frame: pd.DataFrame, test: Literal["signed_rank", "rank_sum"]) -> pd.DataFrame:
    """Test every two workflows on the pairs that ran both, corrected per task and criterion."""
    compare = {"signed_rank": signed_rank, "rank_sum": rank_sum}[test]
    parts = []
    for task, criterion, table in _rank_tables(frame):
        labels = np.array([" / ".join(workflow) for workflow in table.index], dtype=object)
        ranks = table.to_numpy()
        first, second = np.triu_indices(len(ranks), 1)
        shared = ~np.isnan(ranks[first] + ranks[second])
        enough = shared.sum(axis=1) >= _FEWEST_PAIRS
        if not enough.any():
            continue
        first, second, shared = first[enough], second[enough], shared[enough]
        p_values = compare(*(np.where(shared, ranks[side], np.nan) for side in (first, second)))
        tests = {
            "task": task,
            "criterion": criterion,
            "first": labels[first],
            "second": labels[second],
            "p_value": p_values,
            "q_value": q_values(p_values),
        }
        parts.append(pd.DataFrame(tests))
    return _stack(parts, ["task", "criterion", "first", "second", "p_value", "q_value"])


def _rank_tables(frame: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Workflows x pairs tables of ranks, for each task that has enough pairs."""
    if frame.empty:
        return
    for task, rows in frame.groupby("task", observed=True):
        rows = rows.set_index(_PAIR + _WORKFLOW)
        # Failing early is not being fast.
        costs = {"score": -rows["score"], "runtime": rows["seconds"].where(rows["score"].notna())}
        for criterion, cost in costs.items():
            ranks = cost.groupby(level=_PAIR, observed=True).rank(na_option="bottom").unstack(_PAIR)
            if ranks.shape[1] >= _FEWEST_PAIRS:
                yield str(task), criterion, ranks


def _stack(parts: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)
