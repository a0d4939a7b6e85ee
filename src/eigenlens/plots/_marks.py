"""Marks that several figures use: points, heatmaps, and labels that keep out of each other's way."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from eigenlens._core.backend import Array
from eigenlens._views.captions import Label, worded
from eigenlens._views.rows import RowAxis
from eigenlens.plots._style import DIVERGING, FAINT, IN_CELL, INK, MARKERS, MUTED, PALETTE

_RASTER_FROM = 1500


def points(ax: Axes, x: Array, y: Array, masks: Sequence[Array], size: float = 18.0, alpha: float = 0.85) -> list[Any]:
    """One colour and marker for each mask of rows; smaller and fainter as they crowd."""
    crowding = float(np.clip((300 / max(len(x), 1)) ** 0.5, 0.15, 1.0))
    return [
        ax.scatter(
            x[rows],
            y[rows],
            size * crowding,
            PALETTE[number % 10],
            marker=MARKERS[number % 10],
            alpha=alpha * max(crowding, 0.5),
            linewidths=0,
            rasterized=len(x) >= _RASTER_FROM,
        )
        for number, rows in enumerate(masks)
    ]


def legend(
    owner: Axes | Figure, handles: Sequence[Any], labels: Sequence[Label], title: str = "", **options: Any
) -> None:
    """Labels are set afterwards, since Matplotlib drops any that start with an underscore."""
    if isinstance(owner, Axes):
        options = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)} | options
    made = owner.legend(
        handles,
        ["-"] * len(labels),
        title=title or None,
        alignment="left",
        borderaxespad=0,
        handletextpad=0.4,
        handlelength=1.3,
        **options,
    )
    for text, label, handle in zip(made.get_texts(), labels, made.legend_handles, strict=True):
        text.set_text(str(label))
        if handle is not None and hasattr(handle, "set_sizes"):
            handle.set_sizes([22])
            handle.set_alpha(1)


def origin_lines(ax: Axes) -> None:
    ax.axhline(0, color=FAINT, linewidth=0.6, zorder=0)
    ax.axvline(0, color=FAINT, linewidth=0.6, zorder=0)


def over_rows(ax: Axes, along: Array, values: Array, colour: str, **options: Any) -> Any:
    line = ax.plot(
        along,
        values,
        color=colour,
        linewidth=0.9 if len(along) < 400 else 0.5,
        rasterized=len(along) >= _RASTER_FROM,
        **options,
    )[0]
    ax.margins(x=0.01)
    ax.locator_params(axis="y", nbins=3)
    if along.dtype.kind == "M":
        new_year = np.ptp((along - np.timedelta64(7, "D")).astype("M8[Y]").astype(int)) > 0
        locator = AutoDateLocator(minticks=3, maxticks=7)
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=not new_year))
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
) -> Any:
    """Colours diverge from zero. Cells carry their numbers in `font` points, unless that is too small to read."""
    rows, columns = worded(row_labels), worded(column_labels)
    limit = limit or float(np.abs(matrix).max()) or 1.0
    image = ax.imshow(matrix, cmap=DIVERGING, vmin=-limit, vmax=limit, aspect="auto", interpolation="nearest")
    slanted = (
        max(map(len, columns), default=0) > 4
        or len(columns) > 12
        or any(ord(char) > 0x2E7F for label in columns for char in label)
    )
    turn: dict[str, Any] = {
        "rotation": 90 if len(columns) > 16 else 45,
        "ha": "right",
        "rotation_mode": "anchor",
        "va": "center" if len(columns) > 16 else "top",
    }
    size = 8 if max(matrix.shape) <= 20 else 6.5
    ax.set_xticks(
        range(len(columns)), columns, fontsize=size, **(turn if slanted and "\n" not in "".join(columns) else {})
    )
    ax.set_yticks(range(len(rows)), rows, fontsize=size)
    ax.tick_params(length=0)
    ax.spines[:].set(visible=True, color=FAINT)
    for (row, column), value in np.ndenumerate(matrix) if font >= 5 else ():
        text = f"{value:.{2 if abs(value) < 10 else 1 if abs(value) < 100 else 0}f}" if abs(value) >= 0.005 else "0"
        text = re.sub(r"^(-?)0\.", r"\1.", text) if font < 7 else text
        colour = "white" if abs(value) > 0.72 * limit else MUTED if text == "0" else INK
        ax.text(
            column,
            row,
            text.replace("-", "−"),
            ha="center",
            va="center",
            fontsize=font,
            color=colour,
            gid=IN_CELL,
            in_layout=False,
        )
    return image


def colour_bar(ax: Axes, image: Any, title: Label) -> None:
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0.1, 0.03, 0.8)), label=str(title))
    bar.outline.set_visible(False)


class SpacedLabels(Artist):
    """Labels beside their points, placed each time the figure is drawn so that they suit its final size."""

    def __init__(
        self,
        ax: Axes,
        places: Array,
        labels: Sequence[Label],
        colour: str = INK,
        size: float = 8.0,
        arrows: bool = False,
    ) -> None:
        super().__init__()
        self._ax, self._places, self._arrows = ax, places, arrows
        backing = {"boxstyle": "square,pad=0.05", "facecolor": "white", "edgecolor": "none", "alpha": 0.7}
        self.texts = [
            ax.text(
                x,
                y,
                label,
                ha="center",
                va="center",
                fontsize=size,
                color=colour,
                bbox=backing,
                in_layout=False,
                zorder=6,
            )
            for (x, y), label in zip(places, worded(labels), strict=True)
        ]
        self._leaders = ax.add_collection(
            LineCollection([], colors=MUTED, linewidths=0.4, linestyles=":", zorder=5, in_layout=False), autolim=False
        )
        self.set(zorder=-1, in_layout=False)  # drawn first, to move the labels before they are
        ax.add_artist(self)

    def draw(self, renderer: Any) -> None:
        to_screen, frame, point = self._ax.transData, self._ax.bbox, renderer.points_to_pixels(1.0)
        tips, origin = to_screen.transform(self._places), to_screen.transform((0, 0))
        # Labels avoid other tips and, where they can, the arrows' shafts.
        soft = (
            np.vstack([origin + (tips - origin) * along for along in np.linspace(0.2, 1, 17)]) if self._arrows else tips
        )
        taken, leaders = [text.get_window_extent(renderer).extents for text in self._earlier_texts()], []
        turns = np.radians([0, *(sign * step for step in range(20, 181, 20) for sign in (1, -1))])
        gaps = point * np.array([2, 6, 11, 17, 24, 32, 42, 54, 70, 90, 120])
        for text, tip in zip(self.texts, tips, strict=True):
            half = np.array(text.get_window_extent(renderer).size) / 2 + 0.8 * point
            angles = np.arctan2(*(tip - origin)[::-1]) + turns
            headings = np.column_stack([np.cos(angles), np.sin(angles)])
            reach = 1 / np.abs(headings / half).max(axis=1)
            centres = (tip + headings * (reach + gaps[:, None])[..., None]).reshape(-1, 2)
            centres = centres.clip(frame.min + half, np.maximum(frame.max - half, frame.min + half))
            boxes = np.hstack([centres - half, centres + half])
            distance = np.linalg.norm(np.maximum(np.abs(centres - tip) - half, 0), axis=1) / point
            cost = (
                distance
                + np.tile(np.abs(turns), len(gaps)) * 3
                + (6 if self._arrows else 25) * (np.abs(centres[:, None] - soft) < half).all(axis=2).sum(axis=1)
            )
            for other in taken:
                cost += 1e4 * ((boxes[:, :2] < other[2:]) & (boxes[:, 2:] > other[:2])).all(axis=1)
            best = int(cost.argmin())
            text.set_position(tuple(to_screen.inverted().transform(centres[best])))
            taken.append(boxes[best])
            if distance[best] > 5:
                box = Bbox.from_extents(*boxes[best])
                leaders.append(to_screen.inverted().transform([tip, tip.clip(box.min, box.max)]))
        self._leaders.set_segments(leaders)  # type: ignore[attr-defined]

    def _earlier_texts(self) -> list[Any]:
        sets = [artist for artist in self._ax.artists if isinstance(artist, SpacedLabels)]
        return [text for labels in sets[: sets.index(self)] for text in labels.texts]
