"""What some number of components give back, column by column and cell by cell."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._arguments import check_choice
from eigenlens._core.backend import Array
from eigenlens._model.model import Model, fit_of
from eigenlens._text.messages import Message
from eigenlens._views.captions import Caption, Label, captioned
from eigenlens._views.columns import shown_columns
from eigenlens._views.provenance import left_out_remark, shows_new_rows
from eigenlens._views.rows import RowAxis, shown_rows
from eigenlens._views.units import steps_remark, values_name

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
    fit = fit_of(model)
    count, rows = fit.count(n_components, 1), shown_rows(model, _MOST_ROWS)
    shown = shown_columns(fit, _MOST_COLUMNS, columns)
    values, centre = rows.measured, fit.scaling.centre
    rebuilt = fit.projection(count).reconstruct(rows.values)
    return Reconstruction(
        along=rows.along,
        columns=[
            _rebuilt_column(label, values[:, at], rebuilt[:, at], centre[at], rows.random)
            for at, label in zip(shown.positions, shown.labels, strict=True)
        ],
        legend=(values_name(fit), Message("reconstruction"), Message("error")),
        caption=captioned(
            Message("Reconstruction from {count:# component|# components}", count=count),
            _percentages_remark(model),
            left_out_remark(rows.estimated[:, shown.positions]),
            steps_remark(fit),
            shown.remark,
            rows.remark,
        ),
    )


def _percentages_remark(model: Model) -> Message:
    if not fit_of(model).request.center:
        return Message("Percentages are of each column's own sum of squares.")
    if shows_new_rows(model):
        return Message("Percentages are of each column's squared distance from the model's mean.")
    return Message("Percentages are the part of each column's own variance that is recovered.")


def _rebuilt_column(label: Label, original: Array, rebuilt: Array, centre: float, fair: Array) -> RebuiltColumn:
    """The statistics are of the `fair` rows, since those added for being extreme would inflate them."""
    error, fair = original - rebuilt, fair & ~np.isnan(original)
    squares, total = error[fair] ** 2, ((original - centre)[fair] ** 2).sum()
    recovered = float(1 - squares.sum() / total) if total else None
    return RebuiltColumn(
        label, original, rebuilt, error, recovered, float(np.sqrt(squares.sum() / max(len(squares), 1)))
    )


def parity(model: Model, n_components: int | None = None, columns: Any = None, view: str = "together") -> Parity:
    check_choice(view, ("together", "panels"), "--view")
    fit, panels = fit_of(model), view == "panels"
    count, shown = (
        fit.count(n_components, 1),
        shown_columns(fit, _PARITY_PANELS if panels else _PARITY_COLUMNS, columns),
    )
    rows, scaling = shown_rows(model, _PARITY_CELLS // len(shown.positions)), fit.scaling
    original = rows.measured[:, shown.positions]
    rebuilt = fit.projection(count).reconstruct(rows.values)[:, shown.positions]
    centre, scale = scaling.centre[shown.positions], scaling.spread[shown.positions]
    titles = [
        _rebuilt_column(label, original[:, at], rebuilt[:, at], centre[at], rows.random).short_title
        for at, label in enumerate(shown.labels if panels else ())
    ]
    standardised = not panels and bool(scaling.scaled) and _unlike(centre, scale)
    scale = np.where(scale > 0, scale, 1.0)
    if standardised:
        original, rebuilt = (original - centre) / scale, (rebuilt - centre) / scale
        x_title, y_title = (
            Message("{original}, standardised", original=values_name(fit)),
            Message("reconstruction, standardised"),
        )
    else:
        x_title, y_title = values_name(fit), Message("reconstruction")
    caption = captioned(
        Message(
            "Reconstruction from {count:# component|# components} against the {name} values",
            count=count,
            name=values_name(fit),
        ),
        Message("A point on the line is recovered exactly."),
        _percentages_remark(model) if panels else None,
        left_out_remark(np.isnan(original)),
        steps_remark(fit),
        shown.remark,
        rows.remark,
    )
    return Parity(original, rebuilt, standardised, titles, shown.labels, x_title, y_title, caption)


def _unlike(centre: Array, spread: Array) -> bool:
    widest, narrowest = spread.max(), spread[spread > 0].min(initial=np.inf)
    return bool(widest > _UNLIKE_SPREADS * narrowest or np.ptp(centre) > _UNLIKE_MEANS * widest)
