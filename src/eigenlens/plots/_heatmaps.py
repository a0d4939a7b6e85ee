"""Matrices as heatmaps."""

from __future__ import annotations

from itertools import pairwise
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from eigenlens._model.model import Model
from eigenlens._views.components.equation import Identity, Term
from eigenlens._views.components.equation import equation as equation_view
from eigenlens._views.data import correlation as matrix_views
from eigenlens._views.shared.captions import worded
from eigenlens._views.shared.heatmap import Heatmap, cell_text
from eigenlens.plots._helpers.figure import Drawing, describe, panel
from eigenlens.plots._helpers.fonts import text_width
from eigenlens.plots._helpers.legends_and_lines import colour_bar, heatmap
from eigenlens.plots._helpers.style import size, styled

# Of an equation, in inches: a cell; what a sign takes; and the height and width of a title.
_CELL, _SIGN, _TITLE_HEIGHT, _TITLE_WIDTH = 0.36, 0.3, 0.45, 1.1
_AROUND_DIGITS = 0.04
_DIGITS, _NAMES = 7.5, 7.5  # points


@styled
def covariance(model: Model, *, columns: Any = None, ax: Axes | None = None, bare: bool = False) -> Figure:
    """The covariance matrix, before any scaling."""
    return _square(matrix_views.covariance(model, columns), ax)


@styled
def correlation(model: Model, *, columns: Any = None, ax: Axes | None = None, bare: bool = False) -> Figure:
    """The correlation matrix."""
    return _square(matrix_views.correlation(model, columns), ax)


def _square(view: Heatmap, ax: Axes | None) -> Figure:
    cells = view.cells.values
    side = float(np.clip(3.2 + 0.3 * len(cells), 4.4, 7.4))
    figure, axes = panel(ax, side, side - 0.7)
    font = min(8.0, (95 if np.abs(np.nan_to_num(cells)).max() < 1000 else 80) / len(cells))
    colour_bar(axes, heatmap(axes, cells, view.row_labels, view.column_labels, view.limit, font), view.colour_title)
    return describe(figure, view.caption, ax)


@styled
def equation(
    model: Model, *, view: Literal["all", "decomposition", "scores", "diagonal"] = "all", bare: bool = False
) -> Figure:
    """P = VΛVᵀ, Y = ZV and VᵀPV = Λ as heatmaps, or the one that `view` names."""
    shown = equation_view(model, view)
    identities = list(shown.identities.values())
    terms = [term for identity in identities for term in identity.terms]
    font = FontProperties(size=size(_NAMES))
    name = max(text_width(str(label), font) for term in terms for label in (*term.row_labels, *term.column_labels))
    longest = max((cell_text(value, tight=True) for term in terms for value in term.cells.values.flat), key=len)
    cell = max(_CELL, _AROUND_DIGITS + text_width(longest, FontProperties(size=size(_DIGITS))))
    widths = [_widths(identity, cell) for identity in identities]
    heights = [cell * max(len(term.row_labels) for term in identity.terms) for identity in identities]
    named = [name * sum(term.names_rows for term in identity.terms) for identity in identities]
    widest = max(sum(line) + 0.15 * len(line) + beside for line, beside in zip(widths, named, strict=True))
    figure = Drawing(max(widest + 0.3, 6.0), 0.9 + sum(heights) + len(heights) * (_TITLE_HEIGHT + name))
    lines = figure.add_gridspec(len(identities), height_ratios=heights)
    for row, identity in enumerate(identities):
        # A line ends in an empty place, so that cells are of one size in all.
        spare = max(widest - sum(widths[row]) - 0.15 * len(widths[row]) - named[row], 0.01)
        grid = lines[row].subgridspec(1, len(widths[row]) + 1, width_ratios=[*widths[row], spare], wspace=0)
        figure.add_subplot(grid[-1]).set_axis_off()
        for number, term in enumerate(identity.terms):
            if number:
                _sign(figure.add_subplot(grid[2 * number - 1]), identity.signs[number - 1])
            _term(figure.add_subplot(grid[2 * number]), term)
    return describe(figure, shown.caption)


def _widths(identity: Identity, cell: float) -> list[float]:
    """Of the matrices, and of the signs between them, which widen for the title of a narrow matrix."""
    matrices = [cell * len(term.column_labels) for term in identity.terms]
    overhangs = [max(_TITLE_WIDTH - width, 0) / 2 for width in matrices]
    signs = [0, *(max(_SIGN, left + right) for left, right in pairwise(overhangs))]
    return [width for pair in zip(signs, matrices, strict=True) for width in pair][1:]


def _sign(ax: Axes, sign: str) -> None:
    ax.text(0.5, 0.5, sign, ha="center", va="center", fontsize=size(15))
    ax.set_axis_off()


def _term(ax: Axes, term: Term) -> None:
    cells = term.cells.values
    heatmap(ax, cells, term.row_labels if term.names_rows else (), term.column_labels, font=_DIGITS, tight=True)
    ax.set_xticks(
        range(cells.shape[1]), worded(term.column_labels), rotation=90, ha="right", va="center", rotation_mode="anchor"
    )
    ax.set_aspect("equal")
    ax.tick_params(labelsize=size(_NAMES))
    ax.set_title(str(term.title), loc="center")
