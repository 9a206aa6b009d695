"""The report's figures, in the order in which the page shows them."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from taxasift.errors import InputError, suggest
from taxasift.report.across_pairs import all_scores
from taxasift.report.charts.canvas import Chart
from taxasift.report.charts.data import data_charts
from taxasift.report.charts.datasets import dataset_charts
from taxasift.report.charts.heat_map import heat_map
from taxasift.report.charts.model import model_charts
from taxasift.report.charts.optimism import optimism_chart
from taxasift.report.charts.ranks import rank_charts
from taxasift.report.charts.rendering import render, themed
from taxasift.report.charts.taxa import taxa_charts
from taxasift.report.charts.trade_offs import trade_off_charts
from taxasift.report.results import PairResults
from taxasift.spec.study import Report

__all__ = ["find_figure", "pair_charts", "render", "study_charts"]


def pair_charts(results: PairResults) -> Iterator[tuple[str, Chart]]:
    """Each chart with its section of the page."""
    yield from (("data", chart) for chart in data_charts(results))
    if results.answer is not None and results.trials is not None:
        yield "comparison", heat_map(results)
        if results.answer.verdict.best:
            yield from (("comparison", chart) for chart in trade_off_charts(results))
            yield from (("model", chart) for chart in model_charts(results))
            yield from (("taxa", chart) for chart in taxa_charts(results))
    if results.optimism is not None and len(results.optimism.scores):
        yield "optimism", optimism_chart(results)


def study_charts(results: list[PairResults], report: Report) -> Iterator[tuple[str, Chart]]:
    scores = all_scores(results)
    yield from (("ranks", chart) for chart in rank_charts(scores, report))
    yield from (("datasets", chart) for chart in dataset_charts(results, scores))


def find_figure(name: str, results: list[PairResults], report: Report) -> Figure:
    """One figure of a pair or, given several pairs, one that compares them."""
    names = []
    with themed():
        for _, chart in (
            pair_charts(*results) if len(results) == 1 else study_charts(results, report)
        ):
            if chart.name == name:
                # Ticks are made on first use, and would otherwise miss the theme.
                chart.figure.draw_without_rendering()
                return chart.figure
            names.append(chart.name)
    if len(results) > 1:
        raise InputError(
            f"No figure {name!r} compares the targets. For a figure of one, give target=. "
            f"{suggest(name, names)}"
        )
    raise InputError(f"There is no figure {name!r} of {results[0].name}. {suggest(name, names)}")
