"""Giving a fitted model a sample sheet that its fit did not have."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Any

from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._prepare.columns.subjects import nested_column
from eigenlens._prepare.rows.sample_sheet import annotate


def with_annotations(model: Model, annotations: Any) -> Model:
    """The same components, with the sheet's groups and numbers ahead of their own. None changes nothing."""
    if annotations is None:
        return model
    fit, before = state_of(model), rows_of(model)
    rows, found = annotate(before, annotations, index=None)
    for note in rows.notes[len(before.notes) :]:
        warnings.warn(note.message, stacklevel=3)
    roles, present = fit.recipe.roles, rows.head.others
    roles_now = replace(
        roles,
        groups=(*found.groups, *(name for name in roles.groups if name in present)),
        supplementary=(*found.numbers, *(name for name in roles.supplementary if name in present)),
    )
    may_guess = roles.subject is None and not fit.options.get("independent")
    if may_guess and (nested := nested_column(rows.head, roles_now.groups, [])):
        roles_now = replace(roles_now, subject=nested[0])
    recipe = fit.recipe.replacing(roles, roles_now)
    return Model(replace(fit, recipe=recipe), rows)
