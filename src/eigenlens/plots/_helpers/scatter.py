"""Rows as points, with the legend or colour bar that explains them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba, to_rgba_array
from matplotlib.dates import date2num
from matplotlib.lines import Line2D

from eigenlens._core.backend import Array
from eigenlens._views.score_plot.colour_and_shape import Marks, Shades
from eigenlens._views.score_plot.groups import FEW_GROUPS
from eigenlens._views.shared.captions import Label
from eigenlens._views.shared.palette import GREY
from eigenlens.plots._helpers.date_ticks import date_ticks
from eigenlens.plots._helpers.legends_and_lines import RASTER_FROM, side_legend
from eigenlens.plots._helpers.palettes import colour_scale, group_colours
from eigenlens.plots._helpers.style import MARKERS, cycle, muted, size

_AREA = 20.0  # square points
# Points keep their size up to so many, and a very few are larger.
_UNCROWDED, _VERY_FEW = 300, 20
# These shapes look smaller than the others of the same area.
_THIN_SHAPES = {
    ".": 3.0,
    (4, 1, 0): 2.2,
    (6, 1, 0): 2.0,
    "*": 2.2,
    "P": 1.4,
    "X": 1.4,
    "^": 1.2,
    "v": 1.2,
    "<": 1.2,
    ">": 1.2,
    "D": 0.8,
}


def dots(
    ax: Axes, places: Array, colours: Any, area: float, alpha: float, marker: Any = "o", hollow: Any = False
) -> Any:
    edges: Any = np.array(np.broadcast_to(to_rgba_array(colours, alpha), (len(places), 4)))
    known: Any = ~np.isnan(places).any(axis=1)
    places, edges, hollow = places[known], edges[known], np.broadcast_to(hollow, len(known))[known]
    faces = edges.copy()
    faces[hollow, 3] = 0.0
    return ax.scatter(
        places[:, 0],
        places[:, 1],
        area * _THIN_SHAPES.get(marker, 1.0),
        marker=marker,
        facecolors=faces,
        edgecolors=edges,
        linewidths=np.where(hollow, min(0.2 * area**0.5, 0.9), 0.0).tolist(),
        rasterized=len(places) >= RASTER_FROM,
        zorder=2,
    )


def crowded(count: int, area: float = _AREA, alpha: float = 0.85) -> tuple[float, float]:
    """The area and opacity of each of so many points."""
    room = float(np.clip((_UNCROWDED / max(count, 1)) ** 0.5, 0.15, 1.0))
    return (1.8 * area, 1.0) if count <= _VERY_FEW else (area * room, alpha * max(room, 0.5))


def key(colour: Any, marker: Any = "o") -> Line2D:
    """For a legend."""
    side = (24 * _THIN_SHAPES.get(marker, 1.0)) ** 0.5 * min(size(1), 1)
    return Line2D([], [], color=colour, marker=marker, markersize=side, markeredgewidth=0, linestyle="")


@dataclass(frozen=True)
class PointStyle:
    """A view's marks in actual colours and shapes."""

    marks: Marks
    colours: list[Any]  # of the groups
    markers: list[str]  # of the groups of `marks.shapes`, or else of `marks.colours`
    row_colours: Array  # (rows, 4)
    scale: ScalarMappable | None

    @classmethod
    def of(cls, marks: Marks, palette: Any = None) -> PointStyle:
        shapes = range(len((marks.shapes or marks.colours).labels))
        # Each time that the colours or the shapes start again, they pair up differently.
        lap = FEW_GROUPS if palette is not None or marks.shapes or len(cycle()) % FEW_GROUPS == 0 else len(shapes)
        markers = [MARKERS[(number + 3 * (number // lap)) % len(MARKERS)] for number in shapes]
        if marks.shades is None:
            colours = group_colours(marks.colours, palette)
            return cls(marks, colours, markers, to_rgba_array(colours)[marks.colours.member], None)
        numbers = _as_numbers(marks.shades)
        known = numbers[~marks.shades.unknown] if not marks.shades.unknown.all() else np.zeros(1)
        scale = ScalarMappable(Normalize(known.min(), known.max()), colour_scale(palette))
        row_colours = np.where(marks.shades.unknown[:, None], to_rgba(GREY), scale.to_rgba(np.nan_to_num(numbers)))
        return cls(marks, [muted()], markers, row_colours, scale)

    def draw(self, ax: Axes, places: Array, area: float = _AREA, alpha: float = 0.85) -> float:
        """Returns the radius of a point."""
        area, alpha = crowded(len(places), area * min(size(1), 1) ** 3, alpha)
        for rows, marker in zip((self.marks.shapes or self.marks.colours).masks, self.markers, strict=True):
            dots(ax, places[rows], self.row_colours[rows], area, alpha, marker, self.marks.hollow[rows])
        return 0.62 * area**0.5

    def explain(self, ax: Axes, **legend_options: Any) -> None:
        colours, shapes = self.marks.colours, self.marks.shapes
        entries: list[tuple[Any, Label]] = []
        if colours.column:
            markers = self.markers if shapes is None else ["o"] * len(self.colours)
            entries += zip(map(key, self.colours, markers), colours.labels, strict=True)
        if shapes is not None:
            heading = [(key("none"), ""), (None, shapes.column)] if entries else []
            entries += [*heading, *zip((key(muted(), marker) for marker in self.markers), shapes.labels, strict=True)]
        if entries:
            side_legend(ax, entries, colours.column or (shapes.column if shapes else ""), **legend_options)
        if self.scale is not None and self.marks.shades is not None:
            _colour_bar(ax, self.scale, self.marks.shades, 0.45 if entries else 0.8)


def _as_numbers(shades: Shades) -> Array:
    return date2num(shades.values) if shades.values.dtype.kind == "M" else shades.values


def _colour_bar(ax: Axes, scale: ScalarMappable, shades: Shades, height: float) -> None:
    bottom = 0.1 if height > 0.5 else 0.0
    bar = ax.figure.colorbar(scale, cax=ax.inset_axes((1.03, bottom, 0.03, height)), label=str(shades.title))
    bar.outline.set_visible(False)
    if shades.values.dtype.kind == "M":
        bar.locator, bar.formatter = date_ticks()
