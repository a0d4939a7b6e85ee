"""Views packed as JSON for the page's interactive panels."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

from eigenlens._core.backend import Array
from eigenlens._report.parts import data_uri
from eigenlens._text.wording import percent, rounded
from eigenlens._views.captions import worded
from eigenlens._views.images import Eigenimages
from eigenlens._views.recovery import ColumnSlider, GallerySlider
from eigenlens._views.scenes.frames import Frame, Scene
from eigenlens._views.scores import ScoreExplorer

_SCENE_FRAMES = 73
_SCENE_STEPS = 500  # coordinates are whole numbers, this many to the edge of the view
_SECONDS_A_DAY = 86_400
_LARGEST_STRIP = (1000, 200)  # pixels


def _short(values: Array) -> list[Any]:
    """Four digits of the spread, which is more than a screen shows."""
    decimals = int(np.clip(4 - np.log10(float(np.ptp(values)) or 1.0), 0, 300))
    return np.round(values, decimals).tolist()


def score_panel(view: ScoreExplorer) -> dict[str, Any]:
    return {
        "titles": worded(view.titles),
        "scores": [_short(column) for column in view.scores.T],
        "labels": view.labels,
        "groups": worded(view.groups.labels) if view.groups.column else [],
        "member": view.groups.member.tolist(),
        "remark": str(view.remark),
    }


def recovery_panel(view: ColumnSlider) -> dict[str, Any]:
    return {
        "kept": view.start,
        "names": worded(view.column_labels),
        "labels": view.row_labels,
        "days": None if view.dates is None else (view.dates.astype("M8[s]").astype(float) / _SECONDS_A_DAY).tolist(),
        "columns": [_short(column) for column in view.values.T],
        "valuesName": str(view.values_name),
        "means": view.means.tolist(),
        "directions": view.directions.tolist(),
        "scores": [_short(column) for column in view.scores.T],
        **_error_texts(view),
        "remark": str(view.remark),
    }


def _error_texts(view: ColumnSlider | GallerySlider) -> dict[str, Any]:
    return {
        "recovered": [percent(share) for share in view.recovered],
        "rmse": [rounded(value) for value in view.rmse],
        "units": str(view.units),
    }


def _strip(pictures: Sequence[Array]) -> str:
    """Pictures side by side, as one."""
    sheet = Image.fromarray(np.round(255 * np.hstack(pictures)).astype(np.uint8))
    sheet.thumbnail(_LARGEST_STRIP)
    sheet.save(packed := io.BytesIO(), "PNG")
    return data_uri(packed.getvalue())


def component_pictures(view: Eigenimages) -> list[str]:
    return [_strip([component.picture]) for component in view.components]


def gallery_panel(view: GallerySlider) -> dict[str, Any]:
    return {
        "counts": view.counts,
        "start": view.start,
        "original": _strip(view.gallery.originals.pictures),
        "strips": [_strip(strip.pictures) for strip in view.gallery.rebuilt],
        **_error_texts(view),
    }


def scene_panel(scenes: Mapping[str, Scene]) -> dict[str, Any]:
    """Frames refer by number to a pool of arrays, since most of a picture stays the same from one to the next."""
    pool: dict[tuple[int, ...], int] = {}

    def pooled(values: Array) -> int:
        return pool.setdefault(tuple(np.round(values).astype(int).ravel().tolist()), len(pool))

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

    packed_scenes = [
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
    return {"scenes": packed_scenes, "pool": list(pool), "steps": _SCENE_STEPS}
