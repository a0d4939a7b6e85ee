"""P = VΛVᵀ, Y = ZV and VᵀPV = Λ, in the model's own numbers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens._analysis.covariance import covariance_matrix
from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array
from eigenlens._model.model import Model, has_rows, state_of
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import Caption, Label, captioned
from eigenlens._views.shared.heatmap import Cells, shortened
from eigenlens._views.shared.sample_rows import ShownRows, shown_rows
from eigenlens._views.shared.select_columns import ShownColumns, shown_columns
from eigenlens._views.shared.terms import component_name, uncentred_remark
from eigenlens._views.shared.units import steps_remark

_LARGEST_SIDE, _SHOWN_ROWS = 13, 6
_KEY = Message(
    "Orange is positive and blue negative, each matrix on its own scale. Many textbooks call the directions V loadings."
)
_ROW_TITLES = {
    "standard": Message("Z: standardised rows"),
    "pareto": Message("Z: Pareto-scaled rows"),
    "none": Message("Z: centred rows"),
}


@dataclass(frozen=True)
class Term:
    name: Message
    cells: Cells
    row_labels: Sequence[Label]
    column_labels: Sequence[Label]
    names_rows: bool  # they differ from those of the first term, or this is it

    @property
    def title(self) -> Message:
        return self.cells.titled(self.name)


@dataclass(frozen=True)
class Identity:
    formula: Message
    terms: tuple[Term, ...]
    signs: tuple[str, ...]  # between the terms


@dataclass(frozen=True)
class Equation:
    identities: dict[str, Identity]
    exact: bool  # no column is left out, so the terms multiply out
    caption: Caption


def equation(model: Model, view: str = "all") -> Equation:
    check_choice(view, ("all", "decomposition", "scores", "diagonal"), "view")
    fit = state_of(model)
    fitted, shown = fit.decomposition, shown_columns(fit, _LARGEST_SIDE)
    count, equals = min(len(fitted.values), _LARGEST_SIDE), "=" if shown.complete else "≈"
    vectors, eigenvalues = fitted.vectors[shown.positions, :count], np.diag(fitted.values[:count])
    matrix = scaled_covariances(model, shown.positions)
    matrix_title = Message("P: correlations" if fit.is_of_correlations else "P: covariances")

    names, components, identities = shown.labels, [component_name(k) for k in range(count)], {}
    if view in ("all", "decomposition"):
        terms = (
            _term(matrix_title, matrix, names, names, names_rows=True),
            _term(Message("V: directions"), vectors, names, components),
            _term(Message("Λ: eigenvalues"), eigenvalues, components, components),
            _term(Message("Vᵀ"), vectors.T, components, names),
        )
        identities["decomposition"] = Identity(Message("P = VΛVᵀ"), terms, (equals, "×", "×"))
    if view == "scores" or (view == "all" and has_rows(model)):
        identities["scores"] = Identity(Message("Y = ZV"), _score_terms(model, shown, vectors), (equals, "×"))
    if view in ("all", "diagonal"):
        terms = (
            _term(Message("Vᵀ"), vectors.T, components, names, names_rows=True),
            _term(Message("P"), matrix, names, names),
            _term(Message("V"), vectors, names, components),
            _term(Message("Λ: diagonal"), eigenvalues, components, components),
        )
        identities["diagonal"] = Identity(Message("VᵀPV = Λ"), terms, ("×", "×", equals))

    inexact = Message("Columns are left out, so the parts shown do not multiply out exactly.")
    caption = captioned(
        Message("{formulas:formulas}", formulas=[identity.formula for identity in identities.values()]),
        _KEY,
        _rows_remark(model) if "scores" in identities else None,
        uncentred_remark(fit),
        steps_remark(fit),
        shown.remark,
        None if shown.complete else inexact,
    )
    return Equation(identities, shown.complete, caption)


def scaled_covariances(model: Model, columns: Array) -> Array:
    """The matrix P."""
    scale = state_of(model).scaling.scale[columns]
    return covariance_matrix(model, columns) / np.outer(scale, scale)


def _first_rows(rows: ShownRows) -> Array:
    """Those without gaps are preferred."""
    return np.sort(np.argsort(rows.incomplete, kind="stable")[:_SHOWN_ROWS])


def _rows_remark(model: Model) -> Message:
    rows = shown_rows(model)
    if rows.estimated[_first_rows(rows)].any():
        return Message("Y and Z show a few of the rows, with their estimated cells.")
    return Message("Y and Z show a few of the rows.")


def _score_terms(model: Model, shown: ShownColumns, vectors: Array) -> tuple[Term, ...]:
    """With the kept components only, so that Y is narrower than Z."""
    fit = state_of(model)
    rows, scaling = shown_rows(model), fit.scaling
    chosen, count = _first_rows(rows), min(vectors.shape[1], fit.kept)
    first, title = rows.values[chosen], _ROW_TITLES[scaling.method] if fit.request.center else Message("Z: rows")
    labels, components = rows.named(chosen).labels, [component_name(k) for k in range(count)]
    return (
        _term(Message("Y: scores"), fit.projection(count).scores(first), labels, components, names_rows=True),
        _term(title, scaling.standardise(first)[:, shown.positions], labels, shown.labels),
        _term(Message("V"), vectors[:, :count], shown.labels, components, names_rows=True),
    )


def _term(
    title: Message, matrix: Array, rows: Sequence[Label], columns: Sequence[Label], names_rows: bool = False
) -> Term:
    return Term(title, shortened(matrix), rows, columns, names_rows)
