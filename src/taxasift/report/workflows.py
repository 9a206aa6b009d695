"""Names of workflows, and the part of a pair's results that belongs to the best one."""

from typing import Any

import pandas as pd

from taxasift.answer.results import PairResults
from taxasift.grid.recipes import KEEP_ALL
from taxasift.grid.workflows import WORKFLOW
from taxasift.report.wording import shorten

FOREST = "random_forest"


def full_names(table: pd.DataFrame) -> list[str]:
    return [" / ".join(names) for names in table[WORKFLOW].to_numpy()]


def short_names(table: pd.DataFrame, parts: list[str] = WORKFLOW) -> list[str]:
    """Each row's name, without the parts that all rows share."""
    varying = [part for part in parts if table[part].nunique() > 1] or parts[-1:]
    return [" / ".join(map(shorten, names)) for names in table[varying].to_numpy()]


def with_sizes(table: pd.DataFrame) -> pd.DataFrame:
    """Add `method` and `size`, the halves of a selector such as `mrmr@20`; "" for no size."""
    halves = {name: name.partition("@") for name in table["selector"].unique()}
    return table.assign(
        method=table["selector"].map({name: half[0] for name, half in halves.items()}),
        size=table["selector"].map({name: half[2] for name, half in halves.items()}),
    )


def size_order(size: str) -> tuple[bool, int, bool]:
    return not size.isdigit(), int(size) if size.isdigit() else 0, not size


def is_plain_forest(table: pd.DataFrame) -> pd.Series:
    return (table["selector"] == KEEP_ALL) & (table["model"] == FOREST)


def recipes(results: PairResults, kind: str) -> dict[str, dict[str, Any]]:
    """The settings of the pair's transforms, selectors or models, by name."""
    assert results.pair is not None
    stage = "modelling" if kind == "models" else "selection"
    return results.settings[stage][kind][results.pair.task]


def target_column(results: PairResults) -> str:
    return results.settings["curation"]["target"]["column"]


def best_predictions(results: PairResults) -> pd.DataFrame:
    """The held-out predictions of the best workflow, with each sample's `group` if it has one."""
    assert results.pair is not None and results.trials is not None and results.answer is not None
    rows, pair = results.trials.predictions, results.pair
    for part, name in zip(WORKFLOW, results.answer.verdict.best, strict=True):
        rows = rows[rows[part] == name]
    if pair.groups is None:
        return rows
    return rows.assign(group=pair.groups[pair.table.samples.get_indexer(rows["sample"])])
