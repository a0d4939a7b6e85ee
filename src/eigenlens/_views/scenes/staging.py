"""Setting a scene on the user's own rows and columns."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from eigenlens._arguments import check_choice
from eigenlens._errors import DataError
from eigenlens._model.covariance import correlation_matrix
from eigenlens._model.model import Model, fit_of
from eigenlens._text.messages import Message
from eigenlens._views.captions import sentences
from eigenlens._views.columns import column_labels, shown_columns
from eigenlens._views.groups import FEW_GROUPS, row_groups
from eigenlens._views.plane import plane_of, scores_on
from eigenlens._views.rows import shown_rows
from eigenlens._views.scenes import geometry
from eigenlens._views.scenes.frames import MARGIN, Scene
from eigenlens._views.scenes.groups import group_by_group
from eigenlens._views.terms import shares_remark
from eigenlens._views.units import steps_remark

_PAIR_POINTS, _GROUP_POINTS = 300, 600
_CANDIDATE_COLUMNS = 60
# Ratios of two columns' spreads: up to the first they look alike, and past the second one is invisible.
_ALIKE, _UNLIKE = 3, 10.0
# Sizes of a correlation: past the first it can be seen, and from the second the columns are copies.
_VISIBLE, _COPY = 0.3, 0.9999

_PAIR_SCENES = {
    "basis": (Message("Two bases for the same points"), geometry.basis),
    "projection": (Message("Projecting onto PC1"), geometry.projection),
    "sweep": (Message("Searching for PC1"), geometry.sweep),
    "covariance": (Message("Where covariance comes from"), geometry.covariance),
    "decorrelation": (Message("Turning until nothing is correlated"), geometry.decorrelation),
    "stretch": (Message("What the covariance matrix does"), geometry.stretch),
}
SCENES = (*_PAIR_SCENES, "groups")


def make_scene(model: Model, name: str, columns: Any = None) -> Scene:
    check_choice(name, SCENES, "animate")
    if name == "groups":
        return _group_scene(model)
    pair, remark = _pair(model, columns)
    title, frame = _PAIR_SCENES[name]
    return Scene(title, partial(frame, pair), pair.reach, pair.names, remark)


def possible_scenes(model: Model) -> dict[str, Scene]:
    scenes = {}
    for name in SCENES:
        with suppress(DataError):  # no groups, or no two columns that vary
            scenes[name] = make_scene(model, name)
    return scenes


def _group_scene(model: Model) -> Scene:
    fit, rows = fit_of(model), shown_rows(model, _GROUP_POINTS, extremes=False)
    groups = row_groups(fit, rows, most=FEW_GROUPS)
    if not groups.column:
        raise DataError("The groups scene needs groups. Name a column of categories with --groups.")
    plane = plane_of(fit, (1, 2))
    points = scores_on(plane, fit, rows.values)
    return Scene(
        Message("The scores, one {column} at a time", column=groups.column),
        partial(group_by_group, points, groups),
        MARGIN * float(np.abs(points).max()),
        plane.titles,
        sentences(shares_remark(fit), rows.remark),
    )


def _pair(model: Model, columns: Any) -> tuple[geometry.Pair, Message]:
    fit, rows = fit_of(model), shown_rows(model, _PAIR_POINTS, extremes=False)
    chosen = _most_correlated(model) if columns is None else fit.positions(columns)
    if len(set(chosen)) != 2 or len(chosen) != 2:
        raise DataError("A scene needs two different columns. Name them with --show.")
    estimated = rows.estimated[:, chosen].any(axis=1)
    values = rows.values[:, chosen][~estimated]
    if len(values) < 2:
        raise DataError("A scene needs two columns that were measured in the same rows. Name others with --show.")
    values = values - values.mean(axis=0)
    x, y = column_labels(fit, chosen)
    if not fit.scaling.spread[chosen].all() or not values.any(axis=0).all():
        raise DataError(f"A scene needs two columns that vary, and {x} or {y} does not. Name others with --show.")
    spread = values.std(axis=0, ddof=1)
    # Two standardised columns always give 45°, so they are scaled only if one would otherwise be invisible.
    if spread.max() > _UNLIKE * spread.min():
        values, how = values / spread, Message("standardised, since their spreads differ over tenfold")
    else:
        how = Message("centred and not scaled")
    remark = Message("This is the PCA of {x} and {y} alone, {how}.", x=x, y=y, how=how)
    gaps = Message("{count:# row with a gap is|# rows with gaps are} left out.", count=int(estimated.sum()))
    remark = sentences(remark, steps_remark(fit), gaps if estimated.any() else None, rows.remark)
    return geometry.Pair(values, (x, y)), remark


def _most_correlated(model: Model) -> list[int]:
    """Among pairs of like spread if there are any, passing over copies, which leave nothing to see."""
    fit = fit_of(model)
    candidates = shown_columns(fit, _CANDIDATE_COLUMNS).positions
    candidates = candidates[fit.scaling.spread[candidates] > 0]
    if len(candidates) < 2:
        raise DataError("A scene needs two columns that vary.")
    strength, logs = np.abs(correlation_matrix(model, candidates)), np.log(fit.scaling.spread[candidates])
    apart = np.abs(logs - logs[:, None])
    distinct = strength < _COPY
    alike = (apart <= np.log(_ALIKE)) & (strength > _VISIBLE)
    both_visible = apart <= np.log(_UNLIKE)
    # Each weight is at least the sum of all smaller ones, so the conditions rank in this order, and strength last.
    merit = strength + 4 * distinct + 2 * alike + both_visible
    merit[np.tril_indices(len(merit))] = -1
    return [int(candidates[at]) for at in np.unravel_index(merit.argmax(), merit.shape)]
