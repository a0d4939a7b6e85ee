"""Matrices as heatmaps."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenlens._model.model import Model
from eigenlens._views.components.equation import Term
from eigenlens._views.components.equation import equation as equation_view
from eigenlens._views.data import correlation as matrix_views
from eigenlens._views.shared.heatmap import Heatmap
from eigenlens.plots._helpers.figure import Drawing, describe, panel
from eigenlens.plots._helpers.legends_and_lines import colour_bar, heatmap
from eigenlens.plots._helpers.style import size, styled

# Up to four matrices, with a narrow place for a sign between each two.
_EQUATION_WIDTHS = (1, 0.1, 1, 0.1, 1, 0.1, 1)


@styled
def covariance(model: Model, *, columns: Any = None, ax: Axes | None = None) -> Figure:
    """The covariance matrix, before any scaling."""
    return _square(matrix_views.covariance(model, columns), ax)


@styled
def correlation(model: Model, *, columns: Any = None, ax: Axes | None = None) -> Figure:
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
def equation(model: Model, *, view: Literal["all", "decomposition", "scores", "diagonal"] = "all") -> Figure:
    """P = VΛVᵀ, Y = ZV and VᵀPV = Λ as heatmaps, or the one that `view` names."""
    shown = equation_view(model, view)
    figure = Drawing(9.0, 0.8 + 2.25 * len(shown.identities))
    grid = figure.add_gridspec(len(shown.identities), len(_EQUATION_WIDTHS), width_ratios=_EQUATION_WIDTHS)
    for row, identity in enumerate(shown.identities.values()):
        for number, term in enumerate(identity.terms):
            if number:
                _sign(figure.add_subplot(grid[row, 2 * number - 1]), identity.signs[number - 1])
            _term(figure.add_subplot(grid[row, 2 * number]), term)
    return describe(figure, shown.caption)


def _sign(ax: Axes, sign: str) -> None:
    ax.text(0.5, 0.5, sign, ha="center", va="center", fontsize=size(15))
    ax.set_axis_off()


def _term(ax: Axes, term: Term) -> None:
    cells = term.cells.values
    heatmap(ax, cells, term.row_labels, (), font=min(8.0, 42 / max(cells.shape)))
    ax.tick_params(labelsize=size(6.5))
    ax.set_title(str(term.title), loc="center")
