"""Scenes, packed for the page's script."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._report.data.images import picture_address
from eigenlens._report.html.saved_table import ROW, saved_table
from eigenlens._text.messages import Message
from eigenlens._views.scenes.shapes import Frame, Graph, Scene, fixed, tick_step

_FRAMES_A_PACE, _FRAMES_OF_A_GROUP = 10, 4
_UNITS = 400  # coordinates are whole numbers, this many to the edge of the view
_TAB_NAMES = {
    "basis": Message("Basis"),
    "projection": Message("Projection"),
    "sweep": Message("Sweep"),
    "covariance": Message("Covariance"),
    "decorrelation": Message("Decorrelation"),
    "stretch": Message("Stretch"),
    "groups": Message("Groups"),
}


def packed_scenes(scenes: Mapping[str, Scene]) -> dict[str, Any]:
    """Frames refer by number to a pool of arrays, since most of a picture stays the same from one to the next."""
    pool: dict[bytes, int] = {}

    def pooled(values: Array) -> int:
        return pool.setdefault(np.rint(values).astype(np.int32).tobytes(), len(pool))

    def packed(frame: Frame, scene: Scene) -> dict[str, Any]:
        reach = scene.reach * frame.zoom
        unit = _UNITS / reach
        return {
            "view": [reach, tick_step(reach), frame.grid],
            "titles": frame.axis_titles or scene.axis_titles,
            "dots": [
                [pooled(dots.places * unit), pooled(np.atleast_1d(dots.tones)), dots.small] for dots in frame.dots
            ],
            "lines": [[pooled(lines.segments * unit), lines.tone, lines.bold] for lines in frame.lines],
            "boxes": [[pooled(corners * unit), tone] for tone, corners in frame.boxes],
            "tags": [[tag.label, *tag.place.tolist(), tag.tone, tag.arrow, tag.strong] for tag in frame.tags],
            "thumbnails": frame.thumbnails,
            "readout": frame.readout,
            "matrices": [
                [matrix.name, list(map(fixed, matrix.cells.ravel())), matrix.active] for matrix in frame.matrices
            ],
            "cursor": frame.cursor,
        }

    def described(name: str, scene: Scene) -> dict[str, Any]:
        script, length = scene.script, _FRAMES_OF_A_GROUP if scene.script.legend else _FRAMES_A_PACE
        steps = [
            {
                "caption": step.caption,
                "seconds": step.seconds_to_read,
                "frames": [packed(frame, scene) for frame in step.frames(max(length * step.pace, 1))],
            }
            for step in script.steps
        ]
        return {
            "tab": _TAB_NAMES.get(name),
            "title": script.title,
            "key": script.key,
            "remark": scene.remark,
            "table": saved_table((ROW, scene.labels), *scene.columns),
            "steps": steps,
            "graph": script.graph and _graph(script.graph),
            "legend": script.legend,
            "thumbnails": [[*place.tolist(), picture_address(picture)] for place, picture in script.thumbnails],
        }

    by_name = {name: described(name, scene) for name, scene in scenes.items()}
    return {"byName": by_name, "pool": [np.frombuffer(values, np.int32) for values in pool], "units": _UNITS}


def _graph(graph: Graph) -> dict[str, Any]:
    curves = [[name, values.round(3), tone] for name, values, tone in graph.curves]
    return {"x": graph.x.round(2), "curves": curves, "title": graph.x_title, "marks": graph.marks}
