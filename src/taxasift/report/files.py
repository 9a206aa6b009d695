"""Everything that a run leaves in its reporting folder."""

from taxasift.answer.results import PairResults
from taxasift.report.figures import Figures
from taxasift.report.page import ACROSS_PAIRS, write_page
from taxasift.report.tables import table_files
from taxasift.spec.study import Report


def report_files(
    results: list[PairResults], figures: list[Figures], across: Figures, report: Report
) -> dict[str, bytes]:
    """The page, the tables and the figures, by relative path."""
    drawings = {each.name: drawn.drawings() for each, drawn in zip(results, figures, strict=True)}
    drawings[ACROSS_PAIRS] = across.drawings()
    files = {"report.html": write_page(results, drawings, report).encode()}
    files |= table_files(results, report)
    for folder, drawn in drawings.items():
        for drawing in drawn:
            for kind in ("svg", "png", "csv"):
                files[f"figures/{folder}/{drawing.name}.{kind}"] = getattr(drawing, kind)
    return files
