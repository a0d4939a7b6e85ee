"""The numbers behind the report's interactive panels."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.state import State
from eigenlens._report.parts import data_uri
from eigenlens._text.wording import rounded
from eigenlens.plots._images import as_picture, gallery_rows, pixel_range
from eigenlens.plots._scenes import SCENES, Frame, make_scene
from eigenlens.plots._shown import (
    component_label,
    plain_scores,
    reconstructed,
    shares_remark,
    shown_columns,
    shown_rows,
)

_SCENE_FRAMES = 73
_SCENE_STEPS = 500  # coordinates are whole numbers, this many to the edge of the view
_MOST_SLIDER = 40


def _short(values: Array) -> list[Any]:
    """Four digits of the spread, which is more than a screen shows."""
    decimals = int(np.clip(4 - np.log10(float(np.ptp(values)) or 1.0), 0, 300))
    return np.round(values, decimals).tolist()


def score_panel(state: State) -> dict[str, Any]:
    rows, count = shown_rows(state, 6000), min(state.fitted.rank, max(state.kept, 4), 10)
    name, members = rows.groups(state)
    return {
        "titles": [component_label(state, k) for k in range(count)],
        "scores": [_short(column) for column in plain_scores(state, rows.values, count).T],
        "labels": rows.labels,
        "groups": [label for label, _ in members] if name else [],
        "member": np.argmax([chosen for _, chosen in members], axis=0).tolist(),
        "remark": f"{shares_remark(state)} {rows.remark}".strip(),
    }


def recovery_panel(state: State, errors: pd.DataFrame) -> dict[str, Any]:
    rows, shown, count = (
        shown_rows(state, 1500),
        shown_columns(state, 30),
        min(len(errors), max(_MOST_SLIDER, min(state.kept, 100))),
    )
    scaling, dates = state.fitted.scaling, rows.dates
    directions = state.fitted.vectors[:, :count] * scaling.scale[:, None]
    return {
        "kept": min(state.kept, count),
        "names": shown.labels,
        "labels": rows.labels,
        "days": None
        if dates is None or np.isnat(dates).any()
        else (dates.astype("M8[s]").astype(float) / 86400).tolist(),
        "columns": [_short(column) for column in rows.values[:, shown.positions].T],
        "means": scaling.centre[shown.positions].tolist(),
        "directions": directions[shown.positions].tolist(),
        "scores": [_short(column) for column in plain_scores(state, rows.values, count).T],
        **_error_texts(errors.iloc[:count]),
        "remark": f"{shown.remark} {rows.remark}".strip(),
    }


def _error_texts(errors: pd.DataFrame) -> dict[str, list[str]]:
    return {
        "recovered": [f"{100 * share:.1f} %" for share in errors["share_recovered"]],
        "rmse": [rounded(value) for value in errors["rmse"]],
    }


def _strip(state: State, images: Array, limits: tuple[float, float]) -> str:
    """Images side by side, as one picture."""
    pixels = np.hstack([as_picture(state, image, limits) for image in images])
    sheet = Image.fromarray(np.round(255 * pixels).astype(np.uint8))
    sheet.thumbnail((1000, 200))
    sheet.save(packed := io.BytesIO(), "PNG")
    return data_uri(packed.getvalue())


def component_pictures(state: State, count: int) -> list[str]:
    directions = state.fitted.vectors[:, :count].T
    return [_strip(state, direction[None] / np.abs(direction).max(), (-1, 1)) for direction in directions]


def gallery_panel(state: State, errors: pd.DataFrame) -> dict[str, Any]:
    rows, held = shown_rows(state), len(errors)
    counts = sorted({*np.geomspace(1, held, 12).round().astype(int).tolist(), min(state.kept, held)})
    originals, limits = rows.values[gallery_rows(rows)], pixel_range(rows.values)

    return {
        "counts": counts,
        "start": counts.index(min(state.kept, held)),
        "original": _strip(state, originals, limits),
        "strips": [_strip(state, reconstructed(state, originals, count), limits) for count in counts],
        **_error_texts(errors.loc[counts]),
    }


def scene_panel(state: State) -> dict[str, Any]:
    """Frames refer by number to a pool of arrays, since most of a picture stays the same from one to the next."""
    pool: dict[tuple[int, ...], int] = {}

    def pooled(values: Array) -> int:
        return pool.setdefault(tuple(np.round(values).astype(int).ravel().tolist()), len(pool))

    def packed(frame: Frame, unit: float) -> dict[str, Any]:
        return {
            "caption": frame.caption,
            "points": pooled(frame.points * unit),
            "tones": pooled(np.atleast_1d(frame.tones)),
            "lines": [[tone, pooled(segments * unit)] for tone, segments in frame.lines],
            "boxes": [[tone, pooled(corners * unit)] for tone, corners in frame.boxes],
            "arrows": [[tone, label, *np.round(tip * unit).tolist()] for tone, label, tip in frame.arrows],
            "readout": [[name, rounded(value, 4)] for name, value in frame.readout.items()],
            "axes": bool(frame.axes_shown),
        }

    scenes = []
    for name in SCENES:
        try:
            scene = make_scene(state, name)
        except DataError:  # no groups, or no two columns that vary
            continue
        frames = [
            packed(scene.frame(float(progress)), _SCENE_STEPS / scene.reach)
            for progress in np.linspace(0, 1, _SCENE_FRAMES)
        ]
        scenes.append(
            {
                "name": name,
                "title": scene.title,
                "reach": scene.reach,
                "titles": scene.axis_titles,
                "remark": scene.remark,
                "frames": frames,
            }
        )
    return {"scenes": scenes, "pool": list(pool), "steps": _SCENE_STEPS}
