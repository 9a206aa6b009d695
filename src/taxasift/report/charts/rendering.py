"""The theme of all figures, and their export as SVG and PNG."""

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import seaborn as sns
from matplotlib.font_manager import fontManager

from taxasift.report.charts.canvas import FONT_SIZE, INK, RULE, Chart
from taxasift.report.figures import Drawing
from taxasift.report.spreadsheets import csv_bytes

_DPI = 150
# matplotlib's own font lacks Chinese, Japanese and Korean.
_FALLBACK_FONTS = ["Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "Microsoft YaHei"]
# Browsers and drawing programs choose the SVG's font. These are narrower than the measured one.
_SVG_FONTS = "Helvetica, Arial, sans-serif"
# matplotlib's settings belong to the whole process.
_THEME_LOCK = threading.Lock()


def render(charts: Iterator[tuple[str, Chart]]) -> list[Drawing]:
    """Export charts, which must be made only as they are asked for, so that the theme applies."""
    with themed():
        return [_export(section, chart) for section, chart in charts]


@contextmanager
def themed() -> Iterator[None]:
    with _THEME_LOCK, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_theme())
        yield


def _theme() -> dict[Any, Any]:
    installed = fontManager.get_font_names()
    return dict(sns.axes_style("ticks")) | {
        "font.family": ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)],
        "font.size": FONT_SIZE,
        "text.parse_math": False,
        "text.color": INK,
        "axes.labelcolor": INK,
        "axes.edgecolor": RULE,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": FONT_SIZE,
        "axes.titlelocation": "left",
        "axes.titley": 1.0,
        "axes.formatter.useoffset": False,
        **{f"{axis}tick.color": RULE for axis in "xy"},
        **{f"{axis}tick.labelcolor": INK for axis in "xy"},
        "legend.frameon": False,
        "legend.loc": "upper left",
        "legend.handletextpad": 0.1,
        "legend.borderaxespad": 0.1,
        "patch.force_edgecolor": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "taxasift",
    }


def _export(section: str, chart: Chart) -> Drawing:
    svg, png, figure = io.StringIO(), io.BytesIO(), chart.figure
    figure.savefig(svg, format="svg", dpi=_DPI, metadata={"Date": None, "Creator": None})
    figure.savefig(png, format="png", dpi=_DPI, pil_kwargs={"compress_level": 1})
    files = (_compact(svg.getvalue()).encode(), png.getvalue(), csv_bytes(chart.data))
    width, height = figure.get_size_inches()
    return Drawing(chart.name, section, chart.title, chart.caption, width, height, *files)


def _compact(svg: str) -> str:
    """Without the preamble, indentation and needless decimals. Text between tags is untouched."""

    def tidy(tag: re.Match[str]) -> str:
        text = re.sub(r"font-family: [^;\"]*", f"font-family: {_SVG_FONTS}", tag[1])
        if not text.startswith("<image"):
            text = re.sub(r"(\.\d\d)\d+", r"\1", text)
        return " ".join(text.split())

    svg = re.sub(r"<metadata>.*?</metadata>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    return re.sub(r"(<[^>]*>)(?:\n\s*)?", tidy, svg)
