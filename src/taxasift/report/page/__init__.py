"""The one offline page."""

from taxasift.report.page.writing import ACROSS_PAIRS, write_page

__all__ = ["ACROSS_PAIRS", "write_page"]
