"""Marks that several figures use: legends, lines over the rows, and heatmaps."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from eigenlens._core.backend import Array
from eigenlens._views.shared.captions import Label, worded
from eigenlens._views.shared.heatmap import cell_text
from eigenlens._views.shared.sample_rows import RowAxis
from eigenlens.plots._helpers.date_ticks import date_ticks
from eigenlens.plots._helpers.figure import IN_CELL, Drawing, without_glyph_warnings
from eigenlens.plots._helpers.fonts import text_width
from eigenlens.plots._helpers.style import DIVERGING, INK, faint, is_small_panel, size

RASTER_FROM = 1500
ROOT_SCALE = (lambda x: np.sign(x) * np.abs(x) ** 0.5, lambda x: np.sign(x) * x**2)
# A legend of more entries goes under its axes, in columns.
_LONGEST_SIDE_LEGEND = 16
# In inches: what a figure's width allows for a legend, and what each entry's key and spacing take.
_LEGEND_ROOM, _KEY_ROOM = 0.9, 0.45
_SMALLEST_CELL_FONT = 5


def legend(ax: Axes, handles: Sequence[Any], labels: Sequence[Label], title: str = "", **options: Any) -> None:
    """A handle of None makes its label a heading. Labels are set afterwards, or Matplotlib would drop `_a`."""
    placed: Any = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0} | options
    made = ax.legend(
        [Line2D([], [], linestyle="") if handle is None else handle for handle in handles],
        ["-"] * len(labels),
        title=title or None,
        alignment="left",
        **placed,
        handletextpad=0.4,
        handlelength=1.3,
    )
    for text, label, handle in zip(made.get_texts(), labels, handles, strict=True):
        text.set(text=str(label), fontweight="bold" if handle is None else text.get_fontweight())
    made.get_title().set_fontweight("bold")


def side_legend(ax: Axes, entries: Sequence[tuple[Any, Label]], title: str, **options: Any) -> None:
    """Beside the axes or, if it is long or they are small, under them. A figure of our own grows to hold it."""
    handles, labels = zip(*entries, strict=True)
    font, figure = FontProperties(size=rcParams["legend.fontsize"]), ax.figure
    widest, line = max(text_width(str(label), font) for label in labels), 1.52 * font.get_size_in_points() / 72
    own = isinstance(figure, Drawing)
    if options or not (own or is_small_panel(ax)):
        legend(ax, handles, labels, title, **{"ncols": math.ceil(len(entries) / _LONGEST_SIDE_LEGEND)} | options)
    elif isinstance(figure, Drawing) and len(entries) <= _LONGEST_SIDE_LEGEND:
        legend(ax, handles, labels, title)
        figure.grow(width=max(widest - _LEGEND_ROOM, 0))
    else:
        room = (0.88 * figure.bbox.width if own else ax.bbox.width) / figure.dpi
        across = max(int(room / (widest + _KEY_ROOM * (1 if own else size(0.5)))), 1)
        with without_glyph_warnings():
            drop = (ax.bbox.y0 - cast(Any, ax.xaxis.get_tightbbox()).y0) / figure.dpi + line / 2
        under = ax.transAxes + ScaledTranslation(0, -drop, figure.dpi_scale_trans)
        legend(ax, handles, labels, title, ncols=across, bbox_to_anchor=(0, 0), bbox_transform=under, columnspacing=1)
        if isinstance(figure, Drawing):
            figure.grow(height=line * (1 + math.ceil(len(entries) / across)))


def origin_lines(ax: Axes) -> None:
    ax.axhline(0, color=faint(), linewidth=0.6, zorder=0)
    ax.axvline(0, color=faint(), linewidth=0.6, zorder=0)


def over_rows(ax: Axes, along: Array, values: Array, colour: str, **options: Any) -> Any:
    line = ax.plot(
        along,
        values,
        color=colour,
        linewidth=0.9 if len(along) < 400 else 0.5,
        rasterized=len(along) >= RASTER_FROM,
        **options,
    )[0]
    # A value between two gaps has no line to lie on.
    known = np.pad(~np.isnan(values), 1)
    if (alone := known[1:-1] & ~known[:-2] & ~known[2:]).any():
        ax.plot(along[alone], values[alone], ".", color=colour, markersize=2)
    ax.margins(x=0.01)
    ax.locator_params(axis="y", nbins=3)
    if along.dtype.kind == "M":
        new_year = np.ptp((along - np.timedelta64(7, "D")).astype("M8[Y]").astype(int)) > 0
        locator, formatter = date_ticks(show_offset=not new_year)
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(formatter)
    else:
        ax.locator_params(axis="x", nbins=5, integer=True)
    return line


def title_rows(ax: Axes, along: RowAxis) -> None:
    ax.set_xlabel("" if along.title is None else str(along.title))


def heatmap(
    ax: Axes,
    matrix: Array,
    row_labels: Sequence[Label],
    column_labels: Sequence[Label],
    limit: float | None = None,
    font: float = 8.0,
    starred: Array | None = None,
    tight: bool = False,
) -> Any:
    """Colours diverge from zero. Cells carry their numbers in `font` points, unless that is too small to read."""
    rows, columns = worded(row_labels), worded(column_labels)
    limit = limit or float(np.abs(matrix).max()) or 1.0
    image = ax.imshow(matrix, cmap=DIVERGING, vmin=-limit, vmax=limit, aspect="auto", interpolation="nearest")
    ax.set_xticks(range(len(columns)), columns, **_turn(columns))
    ax.set_yticks(range(len(rows)), rows)
    ax.tick_params(length=0)
    if max(matrix.shape) > 20:
        ax.tick_params(labelsize=size(6.5))
    ax.grid(False)
    ax.spines[:].set(visible=True, color=faint())
    style: Any = {"ha": "center", "va": "center", "fontsize": size(font), "gid": IN_CELL, "in_layout": False}
    for (row, column), value in np.ndenumerate(matrix) if font >= _SMALLEST_CELL_FONT else ():
        star = "*" if starred is not None and starred[row, column] else ""
        colour = "white" if abs(value) > 0.72 * limit else INK
        ax.text(column, row, cell_text(value, tight or font < 7) + star, color=colour, **style)
    return image


def _turn(labels: Sequence[str]) -> dict[str, Any]:
    """Names under a heatmap are slanted, unless they are few and short."""
    joined = "".join(labels)
    crowded = max(map(len, labels), default=0) > 4 or len(labels) > 12 or any(ord(char) > 0x2E7F for char in joined)
    if "\n" in joined or not crowded:
        return {}
    upright = len(labels) > 16
    return {
        "rotation": 90 if upright else 45,
        "ha": "right",
        "va": "center" if upright else "top",
        "rotation_mode": "anchor",
    }


def colour_bar(ax: Axes, image: Any, title: Label) -> None:
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0.1, 0.03, 0.8)), label=str(title))
    bar.outline.set_visible(False)
