"""The scene that shows the scores one group at a time."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._text.messages import Message
from eigenlens._views.groups import Groups
from eigenlens._views.scenes.frames import FAINT, Frame, segments


def group_by_group(points: Array, groups: Groups, progress: float) -> Frame:
    count = len(groups.labels)
    number = int(progress * (count + 1))
    if number >= count:
        return Frame(Message("All groups together."), points, groups.member)
    rows = groups.member == number
    centre = points[rows].mean(axis=0)
    spokes = segments(np.broadcast_to(centre, points[rows].shape), points[rows])
    readout = (
        (Message("rows"), float(rows.sum())),
        (Message("mean PC1"), float(centre[0])),
        (Message("mean PC2"), float(centre[1])),
    )
    return Frame(groups.labels[number], points, np.where(rows, number, FAINT), ((number, spokes),), readout=readout)
