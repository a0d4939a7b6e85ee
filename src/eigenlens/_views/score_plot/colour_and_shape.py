"""What the colour and the shape of each row's point stand for."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.state import FittedState
from eigenlens._table.column_names import Names
from eigenlens._text.advice import option
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import listed, quoted, short_labels
from eigenlens._views.score_plot.groups import FEW_GROUPS, MOST_GROUPS, Groups, group_columns, row_groups
from eigenlens._views.shared.captions import Label
from eigenlens._views.shared.provenance import hollow_remark
from eigenlens._views.shared.sample_rows import ShownRows
from eigenlens._views.shared.select_columns import NAME_LENGTH


@dataclass(frozen=True)
class Shades:
    """A continuous colour."""

    title: Label
    values: Array  # (rows,) numbers or dates; NaN or NaT where the row has no measured value

    @property
    def unknown(self) -> Array:
        return np.isnan(self.values)


@dataclass(frozen=True)
class Marks:
    colours: Groups  # a single group, where there are shades
    shades: Shades | None
    shapes: Groups | None  # None where they follow the colours
    hollow: Array  # (rows,): those with estimated cells

    @classmethod
    def by_group(cls, groups: Groups) -> Marks:
        return cls(groups, None, None, np.zeros(len(groups.member), bool))

    @property
    def remark(self) -> Message | None:
        unknown = self.shades is not None and self.shades.unknown.any()
        grey = Message("Grey points have no measured value to colour by.") if unknown else None
        return sentences(hollow_remark(self.hollow), grey) if unknown or self.hollow.any() else None


def row_marks(fit: FittedState, rows: ShownRows, color: Hashable | None = None, shape: Hashable | None = None) -> Marks:
    """By default both follow the first group column."""
    groups, hollow = group_columns(fit, rows), rows.incomplete
    colour_by = next(iter(groups), None) if color is None else _column(fit, rows, color, "color")
    shape_by = colour_by if shape is None else _column(fit, rows, shape, "shape")
    shapes = None
    if shape is not None and (shape_by != colour_by or shape_by not in groups):
        shapes = _shapes(fit, rows, shape_by, shape_by in groups)
    if colour_by is None or colour_by in groups:
        colours = row_groups(fit, rows, colour_by, MOST_GROUPS if shapes is None else FEW_GROUPS)
        return Marks(colours, None, shapes, hollow)
    return Marks(Groups.single(len(hollow)), shades_of(fit, rows, colour_by), shapes, hollow)


def shades_of(fit: FittedState, rows: ShownRows, name: Hashable) -> Shades:
    roles, title = fit.recipe.roles, short_labels([name], NAME_LENGTH)[0]
    if name == _date_name(fit, rows) and rows.dates is not None:
        return Shades(title, rows.dates)
    values = rows.table.others[name] if name in roles.supplementary else rows.measured[:, fit.position(name)]
    if fit.recipe.changes:
        return Shades(Message("{column}, {basis}", column=title, basis=fit.recipe.basis), values)
    if fit.recipe.changes_units and name not in roles.supplementary:
        return Shades(Message("{column}, prepared", column=title), values)
    return Shades(title, values)


def _date_name(fit: FittedState, rows: ShownRows) -> Hashable | None:
    if rows.dates is None:
        return None
    return fit.recipe.roles.date or getattr(rows.table.labels, "name", None) or "date"


def _column(fit: FittedState, rows: ShownRows, wanted: Hashable, argument: str) -> Hashable:
    """The name as the model has it."""
    if not isinstance(wanted, Hashable):
        raise DataError(
            f"{option(argument)} takes the name of a column, a NumPy array, or a Series with the index of the scores."
        )
    roles, date = fit.recipe.roles, _date_name(fit, rows)
    beside = [name for name in (*roles.groupings, *roles.supplementary) if name in rows.table.others]
    choices = [*beside, *([] if date is None else [date]), *fit.columns]
    if (name := Names(choices, "The model").get(wanted)) is not None:
        return name
    raise DataError(
        f"{option(argument)} names {quoted(wanted)}, which the model does not have here. It has"
        f" {listed(choices, 12)}.\nTo show another column, name it with {option('groups')} or"
        f" {option('supplementary')} when fitting, or pass {option('annotations')}."
    )


def _shapes(fit: FittedState, rows: ShownRows, name: Hashable, is_group: bool) -> Groups:
    if is_group:
        return row_groups(fit, rows, name, FEW_GROUPS)
    values = shades_of(fit, rows, name).values
    if len(np.unique(values)) > FEW_GROUPS:
        raise DataError(
            f"{option('shape')} takes a column of a few groups, and {quoted(name)} has many values. Use"
            f" {option('color')}."
        )
    return Groups.of(name, values, FEW_GROUPS)
