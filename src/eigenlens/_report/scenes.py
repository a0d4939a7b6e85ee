"""Scenes, packed for the page's script."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._text.wording import rounded
from eigenlens._views.captions import worded
from eigenlens._views.scenes.frames import Frame, Scene

_SCENE_FRAMES = 73
_SCENE_STEPS = 500  # coordinates are whole numbers, this many to the edge of the view


def packed_scenes(scenes: Mapping[str, Scene]) -> dict[str, Any]:
    """Frames refer by number to a pool of arrays, since most of a picture stays the same from one to the next."""
    pool: dict[bytes, int] = {}

    def pooled(values: Array) -> int:
        return pool.setdefault(np.round(values).astype(np.int32).tobytes(), len(pool))

    def packed(frame: Frame, unit: float) -> dict[str, Any]:
        return {
            "caption": str(frame.caption),
            "points": pooled(frame.points * unit),
            "tones": pooled(np.atleast_1d(frame.tones)),
            "lines": [[tone, pooled(segments * unit)] for tone, segments in frame.lines],
            "boxes": [[tone, pooled(corners * unit)] for tone, corners in frame.boxes],
            "arrows": [[tone, str(label), *np.round(tip * unit).tolist()] for tone, label, tip in frame.arrows],
            "readout": [[str(name), rounded(value, 4)] for name, value in frame.readout],
            "axes": bool(frame.axes_shown),
        }

    described = [
        {
            "name": name,
            "title": str(scene.title),
            "reach": scene.reach,
            "titles": worded(scene.axis_titles),
            "remark": str(scene.remark),
            "frames": [packed(frame, _SCENE_STEPS / scene.reach) for frame in scene.frames(_SCENE_FRAMES)],
        }
        for name, scene in scenes.items()
    ]
    return {"scenes": described, "pool": [np.frombuffer(values, np.int32) for values in pool], "steps": _SCENE_STEPS}
