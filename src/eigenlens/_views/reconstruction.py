"""What some number of components give back, column by column and cell by cell."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._analysis.reconstruction_error import Recovery, recovery
from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array
from eigenlens._model.model import Model, is_weighted, rows_of, state_of
from eigenlens._model.row_results import undone
from eigenlens._model.state import FittedState
from eigenlens._text.messages import Message, sentences
from eigenlens._views.shared.captions import Caption, Label, captioned
from eigenlens._views.shared.provenance import left_out_remark, shows_new_rows
from eigenlens._views.shared.sample_rows import RowAxis, ShownRows, shown_rows
from eigenlens._views.shared.select_columns import ShownColumns, shown_columns
from eigenlens._views.shared.units import IN_ORIGINAL_UNITS, steps_remark, values_name

_MOST_ROWS, _MOST_COLUMNS = 3000, 8
_PARITY_CELLS, _PARITY_COLUMNS, _PARITY_PANELS = 20_000, 200, 16
# Columns cannot share axes if their spreads differ by this factor, or their means by this many spreads.
_UNLIKE_SPREADS, _UNLIKE_MEANS = 4, 10


@dataclass(frozen=True)
class RebuiltColumn:
    label: Label
    original: Array  # NaN where it was estimated, and likewise the error
    rebuilt: Array
    error: Array
    recovered: float | None  # the share of the column's variance; None if it has none
    rmse: float

    @property
    def title(self) -> Message:
        if self.recovered is None:
            return Message("{column}: nothing to recover", column=self.label)
        return Message("{column}: {share:whole percent} recovered", column=self.label, share=self.recovered)

    @property
    def short_title(self) -> Message:
        if self.recovered is None:
            return Message("{column}", column=self.label)
        return Message("{column}: {share:whole percent}", column=self.label, share=self.recovered)

    @property
    def error_title(self) -> Message:
        return Message("RMSE {rmse:rounded}", rmse=self.rmse)


@dataclass(frozen=True)
class Reconstruction:
    along: RowAxis
    columns: list[RebuiltColumn]
    legend: tuple[Message, Message, Message]  # for the original, the reconstruction and the error
    caption: Caption


@dataclass(frozen=True)
class Parity:
    original: Array  # (rows, columns), with NaN for an estimated cell
    rebuilt: Array
    standardised: bool
    titles: list[Message]  # of each column's panel, if each has one
    labels: list[Label]
    x_title: Message
    y_title: Message
    caption: Caption


def reconstruction(model: Model, n_components: int | None = None, columns: Any = None) -> Reconstruction:
    fit = state_of(model)
    count, rows = fit.count(n_components, 1), shown_rows(model, _MOST_ROWS)
    shown = shown_columns(fit, _MOST_COLUMNS, columns)
    return Reconstruction(
        along=rows.along,
        columns=_rebuilt_columns(model, count, rows, shown),
        legend=(rebuilt_values_name(fit), Message("reconstruction"), Message("error")),
        caption=captioned(
            Message("Reconstruction from {count:# component|# components}", count=count),
            _percentages_remark(model),
            weights_remark(model),
            left_out_remark(rows.estimated[:, shown.positions]),
            rebuilt_units_remark(fit),
            shown.remark,
            rows.remark,
        ),
    )


def _percentages_remark(model: Model) -> Message:
    if not state_of(model).request.center:
        return Message("Percentages are of each column's own sum of squares.")
    if shows_new_rows(model) and state_of(model).recipe.undo is None:
        return Message("Percentages are of each column's squared distance from the model's mean.")
    return Message("Percentages are the part of each column's own variance that is recovered.")


def weights_remark(model: Model) -> Message | None:
    if shows_new_rows(model):
        return None
    trust = state_of(model).robust_result
    aside = (
        Message("The rows that the robust fit set aside are drawn, but do not count.")
        if trust and trust.set_aside
        else None
    )
    return sentences(Message("Rows count by their weights."), aside) if is_weighted(model) else aside


def rebuilt_units_remark(fit: FittedState) -> Message | None:
    """A reconstruction is in the data's units, unless a step cannot be undone."""
    return steps_remark(fit) if fit.recipe.stays_prepared else None


def rebuilt_values_name(fit: FittedState) -> Message:
    return values_name(fit) if fit.recipe.stays_prepared else Message("original")


def _original_and_rebuilt(fit: FittedState, count: int, rows: ShownRows, shown: ShownColumns) -> tuple[Array, Array]:
    original, rebuilt = undone(fit, rows.measured), undone(fit, fit.projection(count).reconstruct(rows.values))
    return original[:, shown.positions], rebuilt[:, shown.positions]


def _rebuilt_columns(model: Model, count: int, rows: ShownRows, shown: ShownColumns) -> list[RebuiltColumn]:
    """The shares and RMSEs are of all the rows, and not only of those that are drawn."""
    fit = state_of(model)
    original, rebuilt = _original_and_rebuilt(fit, count, rows, shown)
    found = recovery(fit, rows_of(model), fit.projection(count)).by_column(count)
    columns = zip(
        shown.labels, original.T, rebuilt.T, found.share[shown.positions], found.rmse[shown.positions], strict=True
    )
    return [
        RebuiltColumn(label, own, made, own - made, None if np.isnan(share) else float(share), float(rmse))
        for label, own, made, share, rmse in columns
    ]


def overall_recovery(fit: FittedState, found: Recovery, count: int, sampled: bool) -> Message:
    whole = found.overall(count)
    stated = Message(
        "With {count:# component|# components}, {share:percent} of the {quantity} {units} is recovered over all the"
        " columns, and the RMSE of a cell is {rmse:rounded}.",
        count=count,
        share=float(whole.share),
        quantity=fit.quantity,
        units=Message("with the steps undone") if fit.recipe.undo else fit.recipe.units(IN_ORIGINAL_UNITS),
        rmse=float(whole.rmse),
    )
    return sentences(
        stated, Message("These figures are from a sample of the rows.") if sampled else None, *found.remarks
    )


def parity(model: Model, n_components: int | None = None, columns: Any = None, view: str = "together") -> Parity:
    check_choice(view, ("together", "panels"), "view")
    fit, panels = state_of(model), view == "panels"
    count, shown = (
        fit.count(n_components, 1),
        shown_columns(fit, _PARITY_PANELS if panels else _PARITY_COLUMNS, columns),
    )
    rows, scaling = shown_rows(model, _PARITY_CELLS // len(shown.positions)), fit.scaling
    original, rebuilt = _original_and_rebuilt(fit, count, rows, shown)
    centre, scale = scaling.centre[shown.positions], scaling.spread[shown.positions]
    if fit.recipe.undo is not None:
        filled = undone(fit, rows.values)[:, shown.positions]
        centre, scale = filled.mean(axis=0), filled.std(axis=0)
    titles = [column.short_title for column in _rebuilt_columns(model, count, rows, shown)] if panels else []
    standardised = not panels and bool(scaling.scaled) and _unlike(centre, scale)
    scale = np.where(scale > 0, scale, 1.0)
    if standardised:
        original, rebuilt = (original - centre) / scale, (rebuilt - centre) / scale
        x_title, y_title = (
            Message("{original}, standardised", original=rebuilt_values_name(fit)),
            Message("reconstruction, standardised"),
        )
    else:
        x_title, y_title = rebuilt_values_name(fit), Message("reconstruction")
    caption = captioned(
        Message(
            "Reconstruction from {count:# component|# components} against the {name} values",
            count=count,
            name=rebuilt_values_name(fit),
        ),
        Message("A point on the line is recovered exactly."),
        _percentages_remark(model) if panels else None,
        weights_remark(model) if panels else None,
        left_out_remark(np.isnan(original)),
        rebuilt_units_remark(fit),
        shown.remark,
        rows.remark,
    )
    return Parity(original, rebuilt, standardised, titles, shown.labels, x_title, y_title, caption)


def _unlike(centre: Array, spread: Array) -> bool:
    widest, narrowest = spread.max(), spread[spread > 0].min(initial=np.inf)
    return bool(widest > _UNLIKE_SPREADS * narrowest or np.ptp(centre) > _UNLIKE_MEANS * widest)
