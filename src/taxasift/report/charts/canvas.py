"""Figures laid out by hand, in inches: automatic layout would draw each one several times."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import ScaledTranslation

from taxasift.report.wording import shorten

HALF, FULL = 5.2, 10.4
HEIGHT, ROW = 2.7, 0.21
FONT_SIZE = 8.5
INK, RULE, FAINT = "#1f2933", "#9aa5b1", "#eef1f4"
PALETTE = sns.color_palette("colorblind").as_hex()
BLUE, ORANGE = PALETTE[0], PALETTE[3]
SHADES = sns.color_palette("mako_r", as_cmap=True)


@dataclass(frozen=True)
class Chart:
    """A figure and the values that it shows."""

    name: str
    title: str
    caption: str
    figure: Figure
    data: pd.DataFrame


def panels(
    width: float = HALF,
    height: float = HEIGHT,
    *,
    left: float = 0.75,
    right: float = 0.25,
    top: float = 0.15,
    bottom: float = 0.52,
    shares: Sequence[float] = (1,),
    rows: int = 1,
    gap: float = 0.4,
) -> tuple[Figure, list[Axes]]:
    """A figure `width` wide, with rows of panels `height` high that divide it by `shares`."""
    total_height = top + rows * height + (rows - 1) * gap + bottom
    figure = Figure((width, total_height))
    widths = np.divide(shares, sum(shares)) * (width - left - right - gap * (len(shares) - 1))
    starts = left + np.cumsum(widths + gap) - widths - gap
    floors = bottom + np.arange(rows)[::-1] * (height + gap)
    axes = [
        figure.add_axes((x / width, y / total_height, wide / width, height / total_height))
        for y in floors
        for x, wide in zip(starts, widths, strict=True)
    ]
    for ax in axes:
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
            axis.set_major_formatter(FuncFormatter(_tick))
        # Fixed places spare matplotlib from measuring every tick label.
        box = ax.get_position()
        ax.xaxis.set_label_coords(0.5, -0.29 / height)
        ax.yaxis.set_label_coords(-0.54 / (box.width * width), 0.5)
    return figure, axes


def _tick(value: float, _position: int = 0) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(size, 1e4) and len(text := f"{value / size:.10g}") <= 5:
            return text + suffix
    return f"{round(value, 12):z.8g}"


def logarithmic(axis: Axis, values: Any) -> None:
    """Put an axis on a log scale, with plain numbers at round values."""
    low, high = np.min(values) / 1.25, np.max(values) * 1.25
    if high / low < 5:
        low, high = low / 1.5, high * 1.5
    name = "x" if axis is axis.axes.xaxis else "y"
    axis.axes.set(**{f"{name}scale": "log", f"{name}lim": (low, high)})
    steps = (1, 2, 5) if high / low < 60 else (1, 3) if high / low < 2000 else (1,)
    axis.set_major_locator(LogLocator(subs=steps, numticks=9))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(_tick))


def text_width(texts: Sequence[str]) -> float:
    """Inches that the widest text needs."""
    font = FontProperties(size=FONT_SIZE)
    longest = sorted(set(texts), key=lambda text: (-len(text.encode()), text))[:5]
    sizes = [text_to_path.get_text_width_height_descent(text, font, False) for text in longest]
    return max((size[0] for size in sizes), default=0) / 72 * 1.04


def row_panels(
    labels: Sequence[str], width: float, row: float = ROW, **layout: Any
) -> tuple[Figure, list[Axes]]:
    """Panels that share named rows, which lie at y = 0, 1, ... from the top."""
    left = text_width(labels) + 0.2
    width = max(width, left + layout.get("right", 0) + 2.2 * len(layout.get("shares", [1])))
    figure, axes = panels(width, max(row * len(labels), 0.8), left=left, **layout)
    for ax in axes:
        ax.set(ylim=(len(labels) - 0.5, -0.5), yticks=[])
        ax.spines["left"].set_visible(False)
    name_rows(axes[0], labels)
    return figure, axes


def name_rows(ax: Axes, labels: Sequence[str]) -> None:
    """Plain texts cost a fraction of what ticks do."""
    place = ax.get_yaxis_transform() + _shift(ax, -0.07, 0)
    for at, label in enumerate(labels):
        ax.text(0, at, label, transform=place, ha="right", va="center")


def name_columns(ax: Axes, labels: Sequence[str], cell_width: float) -> None:
    """Below the panel, slanted where they would not fit side by side."""
    place = ax.get_xaxis_transform() + _shift(ax, 0, -0.07)
    style: dict[str, Any] = {"ha": "center"}
    if text_width(labels) > cell_width:
        style = {"ha": "right", "rotation": 45, "rotation_mode": "anchor"}
    for at, label in enumerate(labels):
        ax.text(at, 0, label, transform=place, va="top", **style)


def room_for_columns(labels: Sequence[str], cell_width: float) -> float:
    """The height that `name_columns` needs."""
    widest = text_width(labels)
    return 0.3 + 0.71 * widest * (widest > cell_width)


def stripe_rows(ax: Axes, n_rows: int) -> None:
    place = ax.get_yaxis_transform()
    ax.hlines(range(n_rows), 0, 1, transform=place, color=FAINT, linewidth=1, zorder=0)


def axis_name(text: str) -> str:
    return shorten(text, 40)


def _shift(ax: Axes, right: float, up: float) -> Any:
    return ScaledTranslation(right, up, ax.figure.dpi_scale_trans)
