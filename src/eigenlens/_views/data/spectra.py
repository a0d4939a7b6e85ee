"""The rows as curves over their columns, one on top of another."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model, state_of
from eigenlens._text.messages import Message
from eigenlens._views.score_plot.groups import Groups, row_groups
from eigenlens._views.shared.captions import Caption, Label, captioned
from eigenlens._views.shared.provenance import left_out_remark
from eigenlens._views.shared.sample_rows import ShownRows, shown_rows
from eigenlens._views.shared.select_columns import column_labels
from eigenlens._views.shared.units import steps_remark

_MOST_CURVES = 200
_MOST_NAMED_COLUMNS = 30


@dataclass(frozen=True)
class Spectra:
    positions: Array  # (columns,)
    values: Array  # (rows, columns), with NaN for an estimated cell
    groups: Groups
    tick_labels: list[Label]  # one for each column, if they are few and lie on no axis; otherwise none
    descending: bool  # as wavenumbers are by custom, if the table has them so
    x_title: Label
    y_title: Message
    caption: Caption


def spectra(model: Model, groups: Hashable | None = None, rows: ShownRows | None = None) -> Spectra:
    fit, rows = state_of(model), rows or shown_rows(model, _MOST_CURVES)
    width, axis = len(fit.columns), fit.layout.axis
    if width < 2:
        raise DataError("A curve needs at least 2 columns.")
    named = axis is None and width <= _MOST_NAMED_COLUMNS
    positions, x_title = axis or (np.arange(width), "" if named else Message("column, from 0"))
    value = Message("prepared value") if fit.recipe.changes_units else Message("value")
    return Spectra(
        positions=positions,
        values=rows.measured,
        groups=row_groups(fit, rows, groups),
        tick_labels=column_labels(fit, range(width)) if named else [],
        descending=bool(positions[0] > positions[-1]),
        x_title=x_title,
        y_title=fit.recipe.basis if fit.recipe.changes else value,
        caption=captioned(
            Message("Each row as a curve"), steps_remark(fit), left_out_remark(rows.estimated), rows.remark
        ),
    )
