"""Summaries of size sweeps, of ensembles of selectors, and of selecting before splitting."""

import pandas as pd

from taxasift.data.pair import Pair
from taxasift.plan.recipes import ENSEMBLES
from taxasift.plan.workflows import WORKFLOW
from taxasift.report.results import PairResults

SELECTOR_METHOD = ["transform", "model", "method"]


def sweep_metric(pair: Pair) -> str:
    """Studies of subset sizes report accuracy, where there are classes."""
    return "accuracy" if pair.classes else "r2"


def with_spread(results: PairResults) -> pd.DataFrame:
    """The leaderboard in the grid's order, with the sweep metric as `value` and its `sd`."""
    assert results.pair is not None and results.trials is not None and results.answer is not None
    metric = sweep_metric(results.pair)
    spread = results.trials.scores.groupby(WORKFLOW, sort=False)[metric].std().rename("sd")
    board = spread.reset_index().merge(results.answer.leaderboard, on=WORKFLOW)
    return results.with_sizes(board.assign(value=board[metric]))


def ensemble_names(results: PairResults) -> list[str]:
    """The grid's ensembles, those that keep the most taxa first."""
    rules = {each.selector: recipes.selector.use for each, recipes in results.workflows.items()}
    return [name for wanted in ENSEMBLES for name, rule in rules.items() if rule == wanted]


def member_votes(results: PairResults) -> pd.DataFrame:
    """Taxa x folds: how many members of the widest ensemble chose each; 0 where it dropped one."""
    assert results.selections is not None
    features = results.selections.features
    for name in ensemble_names(results):
        if len(rows := features[features["selector"] == name]):
            rows = rows[rows["transform"] == rows["transform"].iloc[0]].astype({"feature": str})
            votes = rows.set_index(["feature", "repeat", "fold"])["votes"]
            return votes.unstack(["repeat", "fold"], fill_value=0).rename_axis(name)
    return pd.DataFrame()


def protocol_means(results: PairResults) -> pd.DataFrame:
    """The sweep metric per selector, as a mean over sizes, with columns (labels, protocol)."""
    assert results.pair is not None and results.optimism is not None
    scores = results.with_sizes(results.optimism.scores)
    return scores.pivot_table(
        sweep_metric(results.pair), SELECTOR_METHOD, ["labels", "protocol"], sort=False
    )
