"""Everything that a run leaves in its reporting folder."""

from dataclasses import dataclass
from typing import Any

from taxasift.report.figures import Figures
from taxasift.report.page import ACROSS_PAIRS, write_page
from taxasift.report.results import PairResults
from taxasift.report.spreadsheets import csv_bytes
from taxasift.report.tables import report_tables
from taxasift.spec.study import Report

LISTING = ".report.json"


@dataclass(frozen=True)
class ReportFiles:
    """The content of each file by relative path, the page first, and the results behind them."""

    files: dict[str, bytes]
    results: list[PairResults]


def report_files(report: Report, across: Figures, *per_pair: Any) -> ReportFiles:
    """Make the page, the tables and the figures, from each pair's results and figures in turn."""
    results: list[PairResults] = list(per_pair[::2])
    figures: list[Figures] = list(per_pair[1::2])
    drawings = {each.name: drawn.drawings() for each, drawn in zip(results, figures, strict=True)}
    drawings[ACROSS_PAIRS] = across.drawings()
    files = {"report.html": write_page(results, drawings, report).encode()}
    files |= {
        f"{name}.csv": csv_bytes(*parts) for name, parts in report_tables(results, report).items()
    }
    for folder, drawn in drawings.items():
        for drawing in drawn:
            for kind in ("svg", "png", "csv"):
                files[f"figures/{folder}/{drawing.name}.{kind}"] = getattr(drawing, kind)
    return ReportFiles(files, results)
