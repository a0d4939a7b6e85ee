"""Matrices as heatmaps."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import State
from eigenlens.plots._marks import colour_bar, heatmap, in_units
from eigenlens.plots._shown import ShownColumns, plain_scores, shown_columns, shown_rows
from eigenlens.plots._style import Drawing, describe, panel, styled

_MOST_COLUMNS = 30
_EQUATION_SIZE = 13


@styled
def covariance(model: Model, *, columns: Any = None, ax: Axes | None = None) -> Figure:
    """The covariance matrix, in the data's units."""
    state = state_of(model)
    shown = shown_columns(state, _MOST_COLUMNS, columns)
    matrix, units = in_units(state.covariance_matrix(shown.positions))
    return _matrix_figure(state, matrix, shown, "Covariance", units, None, ax)


@styled
def correlation(model: Model, *, columns: Any = None, ax: Axes | None = None) -> Figure:
    """The correlation matrix."""
    state = state_of(model)
    shown = shown_columns(state, _MOST_COLUMNS, columns)
    return _matrix_figure(state, state.correlation_matrix(shown.positions), shown, "Correlation", "", 1.0, ax)


def _matrix_figure(
    state: State, matrix: Array, shown: ShownColumns, name: str, units: str, limit: float | None, ax: Axes | None
) -> Figure:
    side = float(np.clip(3.2 + 0.3 * len(matrix), 4.4, 7.4))
    figure, axes = panel(ax, side, side - 0.7)
    colour_bar(
        axes,
        heatmap(
            axes,
            matrix,
            shown.labels,
            shown.labels,
            limit,
            min(8.0, (95 if np.abs(matrix).max() < 1000 else 80) / len(matrix)),
        ),
        name.lower() + units,
    )
    of = f"the columns' {state.recipe.basis}" if state.recipe.changes else "the columns"
    return describe(
        figure,
        f"{name} of {of}{units}",
        shown.remark,
        "" if state.request.center else "Taken about zero, not the mean.",
        ax=ax,
    )


@styled
def equation(model: Model, *, view: Literal["all", "decomposition", "scores", "diagonal"] = "all") -> Figure:
    """P = VΛVᵀ, Y = ZV and VᵀPV = Λ as heatmaps, or the one that `view` names."""
    check_choice(view, ("all", "decomposition", "scores", "diagonal"), "--view")
    state = state_of(model)
    fitted, shown = state.fitted, shown_columns(state, _EQUATION_SIZE)
    count = min(len(fitted.values), _EQUATION_SIZE)
    vectors, eigenvalues = fitted.vectors[shown.positions, :count], np.diag(fitted.values[:count])
    matrix = (state.correlation_matrix if fitted.scaling.scaled else state.covariance_matrix)(shown.positions)
    kind, whole = "correlations" if fitted.scaling.scaled else "covariances", not shown.remark
    components = [f"PC{k + 1}" for k in range(count)]
    lines: dict[str, list[Any]] = {
        "decomposition": [
            (f"P: {kind}", matrix, shown.labels),
            "=" if whole else "≈",
            ("V: directions", vectors, ()),
            "×",
            ("Λ: eigenvalues", eigenvalues, ()),
            "×",
            ("Vᵀ", vectors.T, ()),
        ]
    }
    if view == "scores" or (view == "all" and state.dataset is not None):
        rows = shown_rows(state)
        first, kept = rows.values[: len(shown.positions)], min(count, max(state.kept, 2))
        prepared = fitted.scaling.standardise(first)[:, shown.positions]
        title = "Z: standardised rows" if fitted.scaling.scaled else "Z: centred rows"
        lines["scores"] = [
            ("Y: scores", plain_scores(state, first, kept), rows.labels[: len(first)]),
            "=" if whole else "≈",
            (title, prepared, ()),
            "×",
            ("V", vectors[:, :kept], ()),
        ]
    lines["diagonal"] = [
        ("Vᵀ", vectors.T, components),
        "×",
        ("P", matrix, ()),
        "×",
        ("V", vectors, ()),
        "=" if whole else "≈",
        ("Λ: diagonal", eigenvalues, ()),
    ]
    lines = lines if view == "all" else {view: lines[view]}

    figure = Drawing(9.0, 0.8 + 2.25 * len(lines))
    grid = figure.add_gridspec(len(lines), 7, width_ratios=[1, 0.1] * 3 + [1])
    for row, terms in enumerate(lines.values()):
        for column, term in enumerate(terms):
            ax = figure.add_subplot(grid[row, column])
            if isinstance(term, str):
                ax.text(0.5, 0.5, term, ha="center", va="center", fontsize=15)
                ax.set_axis_off()
                continue
            cells, units = in_units(term[1])
            heatmap(ax, cells, term[2], (), font=min(8.0, 42 / max(cells.shape)))
            ax.tick_params(labelsize=6.5)
            ax.set_title(term[0] + units, loc="center")
    cut = (
        ""
        if whole
        else f"{shown.remark} Only {count} components are drawn, so the parts shown do not multiply out exactly."
    )
    return describe(
        figure,
        ",   ".join({"decomposition": "P = VΛVᵀ", "scores": "Y = ZV", "diagonal": "VᵀPV = Λ"}[name] for name in lines),
        "Orange is positive and blue negative, each matrix on its own scale. Many textbooks call the directions V"
        " loadings.",
        "Y and Z show the first rows." if "scores" in lines else "",
        cut,
    )
