"""The report: one offline page, its figures, and plain tables."""

from taxasift.report.figures import Figures, draw_across_pairs, draw_pair
from taxasift.report.files import report_files

__all__ = ["Figures", "draw_across_pairs", "draw_pair", "report_files"]
