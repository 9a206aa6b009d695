"""The report: one offline page, its figures, and plain tables."""

from dataclasses import dataclass
import pandas as pd
from taxasift.report.tables import table_files


@dataclass(frozen=True)
class Figures:
    table: pd.DataFrame


def draw_pair(results):
    return Figures(pd.DataFrame({"name": [], "png": []}))


def draw_across_pairs(results, report):
    return Figures(pd.DataFrame({"name": [], "png": []}))


def report_files(results, figures, across, report):
    return table_files(results)
