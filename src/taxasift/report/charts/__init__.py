"""The report's figures, in the order in which the page shows them."""

from collections.abc import Iterator

from taxasift.answer.results import PairResults
from taxasift.report.across_pairs import all_scores
from taxasift.report.charts.canvas import Chart
from taxasift.report.charts.data import data_charts
from taxasift.report.charts.datasets import dataset_charts
from taxasift.report.charts.heat_map import heat_map
from taxasift.report.charts.model import model_charts
from taxasift.report.charts.optimism import optimism_chart
from taxasift.report.charts.ranks import rank_charts
from taxasift.report.charts.rendering import render
from taxasift.report.charts.taxa import taxa_charts
from taxasift.report.charts.trade_offs import trade_off_charts
from taxasift.spec.study import Report

__all__ = ["pair_charts", "render", "study_charts"]


def pair_charts(results: PairResults) -> Iterator[tuple[str, Chart]]:
    """Each chart with its section of the page."""
    yield from (("data", chart) for chart in data_charts(results))
    if results.answer is not None and results.trials is not None:
        yield "comparison", heat_map(results)
        if results.answer.verdict.best:
            yield from (("comparison", chart) for chart in trade_off_charts(results.answer))
            yield from (("model", chart) for chart in model_charts(results))
            yield from (("taxa", chart) for chart in taxa_charts(results))
    if results.optimism is not None and len(results.optimism.scores):
        yield "optimism", optimism_chart(results)


def study_charts(results: list[PairResults], report: Report) -> Iterator[tuple[str, Chart]]:
    scores = all_scores(results)
    yield from (("ranks", chart) for chart in rank_charts(scores, report))
    yield from (("datasets", chart) for chart in dataset_charts(results, scores))
