"""The results of all pairs as plain tables."""

from collections.abc import Iterator

import pandas as pd

from taxasift.answer.concluding import TAXA_COLUMNS
from taxasift.answer.new_samples import NewSamples
from taxasift.answer.results import PairResults
from taxasift.grid.workflows import WORKFLOW
from taxasift.report.across_pairs import all_scores, rank_tests, workflow_ranks
from taxasift.report.leading_taxa import with_names
from taxasift.report.spreadsheets import csv_bytes
from taxasift.report.workflows import full_names
from taxasift.spec.study import Report

# These files are always written, with at least these columns after `dataset` and `target`.
_PROMISED = {
    "curation": ["samples", "features", "reads"],
    "scores": [
        *WORKFLOW,
        "repeat",
        "fold",
        "status",
        "n_features",
        "select_seconds",
        "fit_seconds",
    ],
    "predictions": [*WORKFLOW, "repeat", "fold", "sample", "observed", "predicted"],
    "summary": [*WORKFLOW, "metric", "estimate", "low", "high", "p_value"],
    "taxa": [*TAXA_COLUMNS, "name"],
}


def table_files(results: list[PairResults], report: Report) -> dict[str, bytes]:
    parts: dict[str, dict[str, pd.DataFrame]] = {name: {} for name in _PROMISED}
    for pair in results:
        for name, table in _tables(pair):
            if len(table):
                parts.setdefault(name, {})[pair.name] = table
    files = {
        f"{name}.csv": _stacked(by_pair, _PROMISED.get(name, [])) for name, by_pair in parts.items()
    }
    if len(results) > 1:
        scores = all_scores(results)
        across = {"ranks.csv": workflow_ranks(scores), "rank_tests.csv": rank_tests(scores, report)}
        files |= {name: csv_bytes(table) for name, table in across.items() if len(table)}
    return files


def prediction_files(outcomes: dict[str, NewSamples]) -> dict[str, bytes]:
    predictions = {name: each.predictions for name, each in outcomes.items() if not each.refusal}
    files = {"new_samples.csv": _stacked(predictions, ["sample", "predicted"])}
    if scores := {
        name: pd.DataFrame([each.scores]) for name, each in outcomes.items() if each.scores
    }:
        files["new_samples_scores.csv"] = _stacked(scores, [])
    return files


def _stacked(by_pair: dict[str, pd.DataFrame], first_columns: list[str]) -> bytes:
    tables = [
        table.assign(dataset=name.partition(".")[0], target=name.partition(".")[2])
        for name, table in by_pair.items()
    ]
    return csv_bytes(*tables, first_columns=["dataset", "target", *first_columns])


def _tables(results: PairResults) -> Iterator[tuple[str, pd.DataFrame]]:
    if (pair := results.pair) is not None and results.ledger is not None:
        entries = results.ledger.entries
        dropped = entries.loc[~entries["kept"], "kind"]
        reads = pair.totals.sum()
        row = {
            "samples": len(pair.y),
            "features": len(pair.table.taxa),
            "reads": int(reads) if pair.scale == "reads" else reads,
            "task": pair.task,
            "scale": pair.scale,
            "groups": None if pair.groups is None else int(pair.units().max()) + 1,
            "samples_dropped": (dropped == "sample").sum(),
            "features_dropped": (dropped == "taxon").sum(),
        }
        yield "curation", pd.DataFrame([row])
        yield "ledger", entries
    if results.diagnostics is not None:
        yield "samples", results.diagnostics.samples
    if results.selections is not None:
        yield "selections", results.selections.features
    if results.trials is not None:
        yield "scores", results.trials.scores
        yield "predictions", results.trials.predictions
        yield "left_out", results.trials.left_out
    if (answer := results.answer) is not None:
        yield "summary", _summary(results)
        for name in ("leaderboard", "controls", "stability", "overlap"):
            yield name, getattr(answer, name)
        yield "taxa", with_names(answer.taxa)
    if results.optimism is not None:
        yield "optimistic_select_then_split", results.optimism.scores


def _summary(results: PairResults) -> pd.DataFrame:
    """The workflow's columns stay empty where nothing is recommended."""
    assert results.answer is not None
    verdict, board = results.answer.verdict, results.answer.leaderboard
    row: dict[str, object] = (
        dict(zip(WORKFLOW, verdict.best, strict=True)) if verdict.recommended else {}
    )
    names = pd.Series(full_names(board))
    fields = ("metric", "estimate", "low", "high", "p_value", "recommended", "objection", "chance")
    row |= {name: getattr(verdict, name) for name in fields} | {"uncorrected": verdict.naive}
    row |= {"answer": results.answer.standing, "doubts": " ".join(results.answer.doubts)}
    if verdict.recommended:
        row |= {
            "tied": "; ".join(names[board["tied"]]),
            "fewest_taxa": names[board["fewest_taxa"]].iloc[0],
        }
    return pd.DataFrame([row])
