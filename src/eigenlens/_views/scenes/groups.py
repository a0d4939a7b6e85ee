"""The scene that shows the scores one group at a time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._text.messages import Message
from eigenlens._text.wording import display_width
from eigenlens._views.scenes.shapes import FAINT, INK, Dots, Frame, Lines, SceneStep, Script, Tag, fixed, segments
from eigenlens._views.score_plot.groups import Groups
from eigenlens._views.score_plot.thumbnails import with_room
from eigenlens._views.shared.captions import Label

_NAMED_ROWS, _PICTURES_OF_A_GROUP = 3, 8
_PICTURE_SIZE = 1.2  # against those of the score plot
# Names stand at least this far apart, across and up, and this far above their points; as parts of the reach.
_NAME_ROOM, _NAME_LIFT = np.array([0.45, 0.1]), 0.06
_LETTER, _LINE = 0.065, 0.18  # of a group's name, likewise


def group_by_group(
    points: Array, groups: Groups, names: Sequence[str], pictures: Mapping[int, Array], reach: float
) -> Script:
    """`pictures` are those of the rows that have one."""
    present = [number for number, rows in enumerate(groups.masks) if rows.any()]
    has_one = np.isin(np.arange(len(points)), list(pictures))
    pictured = {
        number: with_room(points, groups.masks[number] & has_one, _PICTURE_SIZE)[:_PICTURES_OF_A_GROUP]
        for number in present
    }
    shown = [row for rows in pictured.values() for row in rows]
    decimals = int(np.clip(3 - np.log10(reach), 0, 12))

    def one_group(number: int, progress: float) -> Frame:
        rows = groups.masks[number]
        centre = points[rows].mean(axis=0)
        spokes = Lines(segments(centre[None], centre + progress * (points[rows] - centre)), number)
        named = [] if pictures else _apart(points, np.flatnonzero(rows), centre, reach)
        tags = [Tag(names[row], points[row] + [0, _NAME_LIFT * reach], number) for row in named]
        readout = [
            (Message("rows shown"), f"{rows.sum():,}"),
            (Message("mean score on PC1"), fixed(centre[0], decimals)),
            (Message("mean score on PC2"), fixed(centre[1], decimals)),
        ]
        dots = [Dots(points[~rows], FAINT, small=True), Dots(points[rows], number)]
        return Frame(dots, [spokes], tags, thumbnails=[shown.index(row) for row in pictured[number]], readout=readout)

    def together(_: float) -> Frame:
        centres = np.array([points[groups.masks[number]].mean(axis=0) for number in present])
        labels = [groups.labels[number] for number in present]
        places = reach * _spread_out(centres / reach, labels)
        tags = [Tag(label, place, strong=True) for label, place in zip(labels, places, strict=True)]
        return Frame([Dots(points, groups.member)], [Lines(segments(centres, places), INK)], tags)

    steps = [
        SceneStep(
            Message("The rows whose {column} is {group}.", column=groups.column, group=groups.labels[number]),
            partial(one_group, number),
        )
        for number in present
    ]
    steps.append(
        SceneStep(Message("All the groups together. PCA never saw them: it was given only the numbers."), together, 0)
    )
    return Script(
        Message("The scores by {column}, one group at a time", column=groups.column),
        Message("A dot is one row, placed by its scores. Any lines lead to a group's mean."),
        steps,
        legend=[(groups.labels[number], number) for number in present],
        thumbnails=[(points[row], pictures[row]) for row in shown],
    )


def _spread_out(centres: Array, labels: Sequence[Label]) -> Array:
    """For each name the free place nearest to its centre, in a view that runs from -1 to 1."""
    steps = np.linspace(-1, 1, 41)
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    halves = np.array([[_LETTER * (display_width(str(label)) + 1), _LINE] for label in labels]) / 2
    places = np.zeros((0, 2))
    for centre, half in zip(centres, halves, strict=True):
        tried = np.vstack([centre, grid])
        taken = (np.abs(tried[:, None] - places) < half + halves[: len(places)]).all(axis=2).any(axis=1)
        outside = (np.abs(tried) + half.clip(max=1) > 1).any(axis=1)
        places = np.vstack([places, tried[(np.linalg.norm(tried - centre, axis=1) + 4 * (taken | outside)).argmin()]])
    return places


def _apart(points: Array, rows: Array, centre: Array, reach: float) -> list[int]:
    """The outermost of these rows, as long as their names have room inside the view."""
    chosen: list[int] = []
    for row in rows[np.argsort(-np.linalg.norm(points[rows] - centre, axis=1))]:
        inside = (np.abs(points[row]) < reach * (1 - _NAME_ROOM / 2)).all()
        if inside and (np.abs(points[chosen] - points[row]) > _NAME_ROOM * reach).any(axis=1).all():
            chosen.append(int(row))
        if len(chosen) == _NAMED_ROWS:
            break
    return chosen
