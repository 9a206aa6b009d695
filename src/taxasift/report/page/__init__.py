"""The one offline page."""

from taxasift.report.page.across import ACROSS_PAIRS
from taxasift.report.page.writing import write_page

__all__ = ["ACROSS_PAIRS", "write_page"]
