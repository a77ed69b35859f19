"""Draws the bars that the library worked out."""

from __future__ import annotations

import itertools
import operator
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ._errors import Error

try:
    from matplotlib import pyplot, ticker
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError("plot() needs matplotlib: pip install matplotlib", name=missing.name) from None

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Row = dict[str, Any]
NAME_END = 12  # characters
LEGEND_ROW_INCHES = 0.18
EDGE_POINTS = 3  # so that a bar of one value shows, also under a percentile's line
PERCENTILES = {"p50": "solid", "p90": "dashed", "p99": "dotted"}
_place_of = operator.itemgetter("kernel", "section", "file", "line", "kind")


def _cut(name: str | None) -> str | None:
    """Names that are alike differ most at their ends."""
    return f"{name[:NAME_END]}…{name[-NAME_END:]}" if name and len(name) > 2 * NAME_END + 1 else name


def _label(bar: Row) -> str:
    place = bar["file"] and bar["line"] and f"{os.path.basename(bar['file'])}:{bar['line']}"
    parts = map(_cut, (bar["section"], bar["kernel"], place))
    # Between two dollar signs matplotlib would read a formula, and a legend leaves out what starts with _.
    label = " · ".join(filter(None, parts)).replace("$", r"\$")
    return f" {label}" if label.startswith("_") else label


def _draw_bars(ax: Axes, bars: Sequence[Row], alpha: float, label: str | None) -> None:
    # A whole number of cycles takes up the axis as far as the next.
    step = 1 if bars[0]["unit"] == "cycles" else 0
    drawn = ax.bar(
        [bar["low"] for bar in bars],
        [bar["count"] for bar in bars],
        [bar["high"] + step - bar["low"] for bar in bars],
        align="edge",
        alpha=alpha,
        linewidth=EDGE_POINTS,
        label=label,
    )
    for patch in drawn:
        patch.set_edgecolor(patch.get_facecolor())


def _scale(ax: Axes, bars: Sequence[Row]) -> None:
    """Bars are of one width relative to their values, so the axis is logarithmic."""
    low, high = min(bar["low"] for bar in bars), max(bar["high"] for bar in bars)
    if low <= 0:
        ax.set_xscale("symlog", linthresh=1)
    elif high > 3 * low:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        ax.xaxis.set_minor_formatter(ticker.NullFormatter())
    else:
        ax.locator_params("x", integer=True)
    ax.locator_params("y", integer=True)
    ax.xaxis.set_major_formatter("{x:,.10g}")
    ax.yaxis.set_major_formatter("{x:,.10g}")


def draw(bars: Sequence[Row], sections: Sequence[Row], ax: Axes | None) -> Axes:
    if not bars:
        raise Error("there is no histogram to draw: only marks match, and they have no length")
    unit = bars[0]["unit"]
    if any(bar["unit"] != unit for bar in bars):
        raise Error('some of what matches has no cycles. Give unit="ns", or a narrower glob')
    histograms = [list(group) for _, group in itertools.groupby(bars, _place_of)]
    width, height = pyplot.rcParams["figure.figsize"]
    height += LEGEND_ROW_INCHES * (len(histograms) - 1)
    ax = ax or pyplot.subplots(layout="constrained", figsize=(width, height))[1]
    if len(histograms) > 1:
        for histogram in histograms:
            _draw_bars(ax, histogram, 0.5, _label(histogram[0]))
    else:
        _draw_bars(ax, bars, 0.85, None)
        ax.set_title(_label(bars[0]), fontsize="medium")
        (row,) = (row for row in sections if _place_of(row) == _place_of(bars[0]))
        for name, style in PERCENTILES.items():
            value = row[f"{name}_{unit}"]
            ax.axvline(value, color="0.2", linestyle=style, linewidth=1, label=f"{name}: {value:,.10g} {unit}")
    _scale(ax, bars)
    ax.set(xlabel=unit, ylabel="spans")
    if len(histograms) > 1:
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), fontsize="small", frameon=False)
    else:
        ax.legend()
    return ax
