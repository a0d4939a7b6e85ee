"""Rows and columns on the plane of two components."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from matplotlib.patches import Circle

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.companions import companions
from eigenlens._model.model import Model, state_of
from eigenlens._model.results import row_labels
from eigenlens._model.state import State
from eigenlens._sources.formats.images import IMAGE_SUFFIXES, read_image
from eigenlens._sources.names import loosely
from eigenlens._text.wording import clipped, printable, quoted, shown_label
from eigenlens.plots._images import as_picture, pixel_range
from eigenlens.plots._marks import SpacedLabels, legend, origin_lines, points
from eigenlens.plots._shown import (
    ShownRows,
    component_label,
    component_pair,
    normal_ellipse,
    plain_scores,
    shares_remark,
    shown_columns,
    shown_rows,
)
from eigenlens.plots._style import FAINT, GREEN, INK, MUTED, PALETTE, describe, panel, styled

_LABELLED_ROWS = 35
_MOST_ARROWS = 16
_THUMBNAILS_ACROSS = 15


@styled
def scores(
    model: Model,
    components: Sequence[int] = (1, 2),
    *,
    groups: Hashable | None = None,
    ellipses: bool = True,
    thumbnails: str | os.PathLike[str] | bool | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The rows on two components, on equal axes and coloured by group.

    Images are drawn as thumbnails unless `thumbnails=False`. For a table, `thumbnails` is a folder of pictures named
    by row label. `groups` chooses among several group columns.
    """
    state = state_of(model)
    pair, rows = component_pair(state, components), shown_rows(state)
    plane = plain_scores(state, rows.values, max(pair) + 1)[:, pair]
    if state.whiten:
        plane /= np.where(np.array(pair) < state.fitted.rank, np.sqrt(state.fitted.values[list(pair)]), np.inf)
    figure, axes = _plane(state, pair, ax, plane)
    members = _rows_by_group(axes, state, rows, plane, groups)
    remarks = [shares_remark(state), rows.remark]
    if isinstance(thumbnails, str | os.PathLike) or (state.recipe.image_shape and thumbnails is not False):
        remarks.append(_thumbnails(axes, state, rows, plane, members, thumbnails))
        return describe(figure, "Scores", *remarks, ax=ax)
    outlined = [
        (number, chosen & rows.random)
        for number, (_, chosen) in enumerate(members)
        if ellipses and (chosen & rows.random).sum() >= 5
    ]
    for number, chosen in outlined:
        axes.plot(*normal_ellipse(plane[chosen]).T, color=PALETTE[number % 10], linewidth=0.8, alpha=0.8)
    if outlined:
        encloses = "Each ellipse encloses 95 % of its group" if members[1:] else "The ellipse encloses 95 % of the rows"
        remarks.insert(0, f"{encloses}, if they are normally distributed.")
    if rows.table.labels is not None:
        far = np.argsort(-((plane / (plane.std(axis=0) + 1e-300)) ** 2).sum(axis=1))[
            : len(plane) if len(plane) <= _LABELLED_ROWS else 5
        ]
        labels = rows.labels
        SpacedLabels(axes, plane[far], [clipped(labels[row], 24) for row in far], MUTED, 7.5)
    return describe(figure, "Scores", *remarks, ax=ax)


@styled
def biplot(
    model: Model,
    components: Sequence[int] = (1, 2),
    *,
    columns: Any = None,
    groups: Hashable | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Scores as points and loadings as arrows, all stretched by one stated factor."""
    state = state_of(model)
    pair, rows = component_pair(state, components), shown_rows(state, 5000)
    plane = plain_scores(state, rows.values, max(pair) + 1)[:, pair]
    tips = state.fitted.vectors[:, pair] * np.sqrt(state.fitted.values[list(pair)])
    shown = _arrow_columns(state, tips, columns)
    reach = np.quantile(np.linalg.norm(plane, axis=1), 0.95) / (
        np.linalg.norm(tips[shown.positions], axis=1).max() or 1.0
    )
    factor = float(f"{reach:.1g}") or 1.0
    tips = factor * tips[shown.positions]
    figure, axes = _plane(state, pair, ax, np.vstack([plane, 1.4 * tips]))
    _rows_by_group(axes, state, rows, plane, groups, alpha=0.55)
    _arrows(axes, tips, shown.labels, INK)
    if rows.table.labels is not None and len(plane) <= 15:
        SpacedLabels(axes, plane, [clipped(label, 24) for label in rows.labels], PALETTE[0], 7.5)
    return describe(
        figure,
        "Biplot",
        f"Points are scores, and arrows are loadings × {factor:g}.",
        shares_remark(state),
        shown.remark,
        rows.remark,
        ax=ax,
    )


@styled
def correlation_circle(
    model: Model, components: Sequence[int] = (1, 2), *, columns: Any = None, ax: Axes | None = None
) -> Figure:
    """Each column's correlations with two components, as an arrow in the unit circle."""
    state = state_of(model)
    pair, deviations = component_pair(state, components), np.sqrt(state.fitted.scaling.variances)
    tips = (
        state.fitted.vectors[:, pair]
        * np.sqrt(state.fitted.values[list(pair)])
        / np.where(deviations > 0, deviations, np.inf)[:, None]
    )
    shown = _arrow_columns(state, tips, columns)
    figure, axes = _plane(state, pair, ax, np.array([[-1.1, -1.03], [1.1, 1.03]]))
    axes.add_patch(Circle((0, 0), 1, fill=False, color=MUTED, linewidth=0.7))
    axes.set(xticks=[-1, -0.5, 0, 0.5, 1], yticks=[-1, -0.5, 0, 0.5, 1])
    _arrows(axes, tips[shown.positions], shown.labels, INK)
    passive = (
        dict(list(companions(state).correlations.items())[:6])
        if max(pair) < state.kept and state.recipe.supplementary
        else {}
    )
    if passive:
        _arrows(
            axes,
            np.nan_to_num([found[list(pair)] for found in passive.values()]),
            [clipped(name, 24) for name in passive],
            GREEN,
        )
    return describe(
        figure,
        "Correlation circle",
        "Arrows are correlations with the two components; one that reaches the circle is fully shown by them.",
        "Green columns were not fitted." * bool(passive),
        shares_remark(state),
        shown.remark,
        ax=ax,
    )


def _arrow_columns(state: State, tips: Array, columns: Any) -> Any:
    lengths, why = np.linalg.norm(tips, axis=1), "with the longest arrows"
    if len(tips) > 3 * _MOST_ARROWS:
        # The longest of many arrows all point one way, so each direction first gets its own longest.
        sectors = np.round(np.arctan2(tips[:, 1], tips[:, 0]) / np.pi * _MOST_ARROWS) % (2 * _MOST_ARROWS)
        by_length = np.argsort(-lengths)
        lengths[by_length[np.unique(sectors[by_length], return_index=True)[1]]] += lengths.max()
        why += " in their direction"
    return shown_columns(state, _MOST_ARROWS, columns, None if state.tenors is not None else lengths, why)


def _plane(state: State, pair: tuple[int, int], ax: Axes | None, extent: Array) -> tuple[Figure, Axes]:
    wide, high = np.ptp(extent, axis=0)
    figure, axes = panel(ax, 6.6, float(np.clip(1.4 + 5.0 * high / (wide or 1.0), 4.2, 6.4)))
    origin_lines(axes)
    axes.update_datalim(extent)
    axes.margins(0.07)
    axes.set(xlabel=component_label(state, pair[0]), ylabel=component_label(state, pair[1]))
    axes.set_aspect("equal", adjustable="datalim")
    return figure, axes


def _rows_by_group(
    ax: Axes, state: State, rows: ShownRows, plane: Array, by: Hashable | None, alpha: float = 0.85
) -> list[tuple[str, Array]]:
    name, members = rows.groups(state, by)
    handles = points(ax, plane[:, 0], plane[:, 1], members, alpha=alpha)
    if name:
        legend(ax, handles, [label for label, _ in members], name)
    return members


def _arrows(ax: Axes, tips: Array, labels: Sequence[str], colour: str) -> None:
    drawn = np.abs(tips).sum(axis=1) > 0  # a constant column has no arrow
    tips, labels = tips[drawn], [label for label, shown in zip(labels, drawn, strict=True) if shown]
    style = {"arrowstyle": "-|>", "color": colour, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0, "mutation_scale": 8}
    for tip in tips:
        ax.annotate("", tip, (0, 0), arrowprops=style, zorder=4, in_layout=False)
    SpacedLabels(ax, tips, labels, colour, arrows=True)


def _thumbnails(
    ax: Axes, state: State, rows: ShownRows, plane: Array, members: list[tuple[str, Array]], folder: Any
) -> str:
    """Pictures on as many points as have room, the outermost first."""
    files = _picture_files(Path(folder), rows) if isinstance(folder, str | os.PathLike) else None
    room = max(np.ptp(plane[:, 0]), np.ptp(plane[:, 1]) * 1.1) / _THUMBNAILS_ACROSS * 1.25
    placed: list[int] = []
    for row in np.argsort(-np.linalg.norm(plane, axis=1)):
        if (files is None or files[row]) and (
            not placed or np.abs(plane[placed] - plane[row]).max(axis=1).min() > room
        ):
            placed.append(row)
    limits = pixel_range(rows.values)
    for row in placed:
        picture = (
            as_picture(state, rows.values[row], limits)
            if files is None
            else read_image(files[row], True, (48, 48)).astype(np.uint8)
        )
        colour = (
            next(PALETTE[number % 10] for number, (_, chosen) in enumerate(members) if chosen[row])
            if len(members) > 1
            else FAINT
        )
        image = OffsetImage(picture, zoom=20 / max(picture.shape[:2]))
        ax.add_artist(
            AnnotationBbox(
                image, plane[row], pad=0.04, bboxprops={"edgecolor": colour, "linewidth": 1.2}, in_layout=False
            )
        )
    return f"Pictures stand on {len(placed):,} of the {len(plane):,} points." if len(placed) < len(plane) else ""


def _picture_files(folder: Path, rows: ShownRows) -> list[Any]:
    if not folder.is_dir():
        raise DataError(f"--thumbnails takes a folder, and {printable(folder)} is not one.")
    by_name = {loosely(path.stem): path for path in sorted(folder.iterdir()) if path.suffix.lower() in IMAGE_SUFFIXES}
    files = [by_name.get(loosely(shown_label(label))) for label in row_labels(rows.table)]
    if not any(files):
        raise DataError(
            f"No picture in {printable(folder)} is named after a row, such as {quoted(rows.labels[0] + '.png')}."
        )
    return files
