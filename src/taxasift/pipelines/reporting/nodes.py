from typing import Any

from taxasift.answer.results import PairResults
from taxasift.project.pairs import PairSettings
from taxasift.report import Figures, draw_across_pairs, draw_pair, report_files
from taxasift.spec.study import Report


def collect_results(settings: PairSettings, checksums: dict[str, str], *stages: Any) -> PairResults:
    """Gather whichever stages have run for the current data and settings."""
    names = (settings.curation.dataset, settings.curation.name)
    return PairResults(*names, settings.model_dump(mode="json"), checksums, *stages)


def draw_figures(results: PairResults) -> Figures:
    """Draw one pair's figures."""
    return draw_pair(results)


def compare_pairs(report: Report, *results: PairResults) -> Figures:
    """Draw the figures that rank workflows across pairs."""
    return draw_across_pairs(list(results), report)


def publish_report(report: Report, across: Figures, *per_pair: Any) -> dict[str, bytes]:
    """Make the page and the plain tables, from each pair's results and figures in turn."""
    return report_files(list(per_pair[::2]), list(per_pair[1::2]), across, report)
