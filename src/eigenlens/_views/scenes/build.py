"""Setting a scene on the user's own rows and columns."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._analysis.covariance import correlation_matrix
from eigenlens._arguments import check_choice
from eigenlens._errors import DataError
from eigenlens._model.model import Model, state_of
from eigenlens._text.advice import option
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import short_labels
from eigenlens._views.images.eigenimages import as_picture, pixel_range
from eigenlens._views.scenes import basis_and_projection, stretch, sweep_and_covariance
from eigenlens._views.scenes.groups import group_by_group
from eigenlens._views.scenes.shapes import MARGIN, Scene
from eigenlens._views.scenes.two_columns import Pair
from eigenlens._views.score_plot.axes import plane_of, scores_on
from eigenlens._views.score_plot.groups import FEW_GROUPS, row_groups
from eigenlens._views.score_plot.thumbnails import pictures_by_row
from eigenlens._views.shared.captions import Label, whole
from eigenlens._views.shared.sample_rows import shown_rows
from eigenlens._views.shared.select_columns import column_labels, shown_columns
from eigenlens._views.shared.terms import component_name, shares_remark
from eigenlens._views.shared.units import basis_remark, steps_remark

_PAIR_POINTS, _GROUP_POINTS = 250, 600
_CANDIDATE_COLUMNS = 60
_NAME_LENGTH = 14
# Ratios of two columns' spreads: up to the first they look alike, and past the second one is invisible.
_ALIKE, _UNLIKE = 2.5, 10.0
# At this correlation the cloud has a plain direction, and the errors can still be seen.
_TELLING_CORRELATION = 0.7
# What a pair of unlike spreads is worth less, in distance from that correlation.
_UNLIKE_COST = 0.15
# The units are chosen so that the points reach from this far to ten times as far. A unit vector can then be seen.
_LEAST_REACH = 0.9

_PAIR_SCENES = {
    "basis": basis_and_projection.basis,
    "projection": basis_and_projection.projection,
    "sweep": sweep_and_covariance.sweep,
    "covariance": sweep_and_covariance.covariance,
    "decorrelation": sweep_and_covariance.decorrelation,
    "stretch": stretch.stretch,
}
SCENES = (*_PAIR_SCENES, "groups")


def make_scene(model: Model, name: str, columns: Any = None, thumbnails: Path | None = None) -> Scene:
    check_choice(name, SCENES, "scene")
    if name == "groups" and columns is not None:
        raise DataError("The groups scene shows the scores, so it takes no columns to draw.")
    if name != "groups" and thumbnails is not None:
        raise DataError(f"{option('thumbnails')} is for the groups scene.")
    return _group_scene(model, thumbnails) if name == "groups" else _pair_scenes(model, columns)[name]


def possible_scenes(model: Model) -> dict[str, Scene]:
    scenes: dict[str, Scene] = {}
    with suppress(DataError):  # no two columns that vary
        scenes |= _pair_scenes(model, None)
    if grouped := possible_group_scene(model):
        scenes["groups"] = grouped
    return scenes


def possible_group_scene(model: Model) -> Scene | None:
    try:
        return _group_scene(model)
    except DataError:  # no groups
        return None


def _group_scene(model: Model, thumbnails: Path | None = None) -> Scene:
    fit, rows = state_of(model), shown_rows(model, _GROUP_POINTS, extremes=False)
    groups = row_groups(fit, rows, most=FEW_GROUPS)
    if not groups.column:
        raise DataError(f"The groups scene needs groups. Name a column of categories with {option('groups')}.")
    plane, limits = plane_of(fit, (1, 2)), pixel_range(rows.values)
    points = scores_on(plane, fit, rows.values)
    pictures = {} if thumbnails is None else pictures_by_row(thumbnails, rows)
    if not pictures and fit.layout.is_picture:
        pictures = {at: as_picture(fit, row, limits) for at, row in enumerate(rows.values)}
    reach = MARGIN * float(np.abs(points).max())
    script = group_by_group(points, groups, short_labels(rows.labels, _NAME_LENGTH), pictures, reach)
    table: list[tuple[Label, Any]] = [(groups.column, [groups.labels[at] for at in groups.member])]
    table += zip(plane.titles, points.T, strict=True)
    return Scene(script, reach, plane.titles, sentences(shares_remark(fit), rows.remark), rows.labels, table)


def _pair_scenes(model: Model, columns: Any) -> dict[str, Scene]:
    fit, rows = state_of(model), shown_rows(model, _PAIR_POINTS, extremes=False)
    chosen = _telling_pair(model) if columns is None else fit.positions(columns)
    if len(set(chosen)) != 2 or len(chosen) != 2:
        raise DataError("A scene needs two different columns. Name two to show.")
    x, y = (
        label if isinstance(fit.columns[at], str) else fit.layout.name(at)
        for at, label in zip(chosen, column_labels(fit, chosen), strict=True)
    )
    estimated = rows.estimated[:, chosen].any(axis=1)
    values = rows.values[:, chosen][~estimated]
    if len(values) < 2 or not fit.scaling.spread[chosen].all() or not np.ptp(values, axis=0).all():
        raise DataError(f"A scene needs two columns that vary, and {x} or {y} does not. Name others to show.")
    values, spread = values - values.mean(axis=0), values.std(axis=0, ddof=1)
    # Two standardised columns always give 45°, so they are scaled only if one would otherwise be invisible.
    if spread.max() > _UNLIKE * spread.min():
        values, how = values / spread, Message("standardised, since their spreads differ over tenfold")
    else:
        how = Message("centred and not scaled")
    power = int(np.floor(np.log10(Pair(values).extent / _LEAST_REACH)))
    pair = Pair(values / 10.0**power, (x, y))
    outside = int((np.abs(pair.points) > pair.reach).any(axis=1).sum())
    gaps = Message("{count:# row with a gap is|# rows with gaps are} left out.", count=int(estimated.sum()))
    remark = sentences(
        Message("This is the PCA of {x} and {y} alone, {how}.", x=x, y=y, how=how),
        Message("Both are counted in units of 10{power:superscript}.", power=power) if power else None,
        Message("{count:# point lies|# points lie} outside the frame.", count=outside) if outside else None,
        basis_remark(fit),
        steps_remark(fit),
        gaps if estimated.any() else None,
        rows.remark,
    )
    titles = _in_units(x, power), _in_units(y, power)
    drawn = [Message("{column}, as drawn", column=whole(name)) for name in (x, y)]
    scores = [Message("{component} of these two, as drawn", component=component_name(k)) for k in range(2)]
    cells = np.hstack([rows.values[:, chosen][~estimated], pair.points, pair.points @ pair.directions])
    table = list(zip([x, y, *drawn, *scores], cells.T, strict=True))
    labels = [rows.labels[at] for at in np.flatnonzero(~estimated)]
    return {name: Scene(make(pair), pair.reach, titles, remark, labels, table) for name, make in _PAIR_SCENES.items()}


def _in_units(name: Label, power: int) -> Label:
    return Message("{title} (×10{power:superscript})", title=name, power=power) if power else name


def _telling_pair(model: Model) -> list[int]:
    """The pair whose correlation is nearest to the telling one, preferring columns of like spread."""
    fit = state_of(model)
    candidates = shown_columns(fit, _CANDIDATE_COLUMNS).positions
    candidates = candidates[fit.scaling.spread[candidates] > 0]
    if len(candidates) < 2:
        raise DataError("A scene needs two columns that vary.")
    strength, logs = np.abs(correlation_matrix(model, candidates)), np.log(fit.scaling.spread[candidates])
    cost = np.abs(strength - _TELLING_CORRELATION) + _UNLIKE_COST * (np.abs(logs - logs[:, None]) > np.log(_ALIKE))
    cost[np.tril_indices(len(cost))] = np.inf
    return [int(candidates[at]) for at in np.unravel_index(cost.argmin(), cost.shape)]
