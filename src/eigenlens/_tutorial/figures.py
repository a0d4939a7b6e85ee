"""What the reader sees and moves at each topic of the lesson."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens._analysis.further import Further
from eigenlens._model.model import Model
from eigenlens._report.charts import components as charts
from eigenlens._report.charts.heatmaps import heatmap
from eigenlens._report.data.rows import row_data
from eigenlens._report.data.scenes import packed_scenes
from eigenlens._report.html.elements import Figure, Part, Spec
from eigenlens._report.pages.context import ReportContext
from eigenlens._report.sections import checks, components, data, reconstruction
from eigenlens._report.sections.rows import score_map
from eigenlens._text.messages import Message
from eigenlens._tutorial.lesson.build import Lesson
from eigenlens._tutorial.lesson.chapter1_geometry import centred_pair, nearest_line
from eigenlens._tutorial.lesson.chapter2_matrices import layers, score_covariances
from eigenlens._views.components import loadings as loading_views
from eigenlens._views.components.scree import scree
from eigenlens._views.data.columns import spread
from eigenlens._views.data.correlation import correlation, covariance
from eigenlens._views.scenes.build import possible_group_scene, possible_scenes
from eigenlens._views.scenes.shapes import Scene, tick_step
from eigenlens._views.shared.captions import Caption, captioned
from eigenlens._views.shared.heatmap import Heatmap

Figures = dict[str, list[Part]]
_MOST_KEPT_CHOICES = 12


def lesson_figures(lesson: Lesson) -> tuple[Figures, dict[str, Any]]:
    """By topic; and the data that the page's script needs for them."""
    table, images = ReportContext(Further(lesson.table)), ReportContext(Further(lesson.digits))
    scenes = possible_scenes(lesson.plane)
    figures: Figures = {name: [_scene(name, scene)] for name, scene in scenes.items()}
    examples = {"wines": lesson.wines, "digits": lesson.digits, "yours": lesson.table}
    grouped = {name: scene for name, model in examples.items() if (scene := possible_group_scene(model))}
    figures |= _algebra(table) | _images(images)
    figures["classes"] = [_scene(name, grouped[name]) for name in ("wines", "yours") if name in grouped]
    figures["eigenimages"].append(_scene("digits", grouped["digits"]))
    reading = Message("Drag the line, or move the slider. A dot is one sample, and an orange line is its error.")
    figures["squares"] = [Figure("squares", captioned(Message("Find the best line yourself")), reading, panel="line")]
    pictures = images.data["pictures"] | {"rows": row_data(images.explorer), "recovery": images.data["recovery"]}
    extras = {"scenes": packed_scenes(scenes | grouped), "line": _line(lesson.plane), "pictures": pictures}
    return figures, table.data | {"rows": row_data(table.explorer), "firstCount": 1} | extras


def _scene(name: str, scene: Scene) -> Figure:
    return Figure(
        name, captioned(scene.script.title), Message("Go through it a step at a time, or play it."), panel="scene"
    )


def _line(model: Model) -> dict[str, Any]:
    pair = centred_pair(model)
    best = float(np.degrees(pair.angle))
    stops = [
        (Message("PC1"), best),
        (Message("Least sum of distances"), nearest_line(pair).degrees),
        (Message("PC2"), best + 90),
    ]
    return {"points": pair.points, "reach": pair.reach, "tick": tick_step(pair.reach), "stops": stops}


def _choices(name: str, title: Message, reading: Message, options: Sequence[tuple[Caption, Spec]]) -> Figure:
    """Charts that the reader moves between."""
    described = [{"title": caption.title, "remarks": caption.remarks, "spec": spec} for caption, spec in options]
    return Figure(name, captioned(title), reading, {"options": described}, panel="choices")


def _heatmaps(*views: Heatmap) -> list[tuple[Caption, Spec]]:
    return [(view.caption, heatmap(view)) for view in views]


def _algebra(table: ReportContext) -> Figures:
    model, equations = table.model, dict(data.equations(table))
    spreads, built_up = spread(model), layers(model)
    weights = [loading_views.loadings(model, view=view) for view in ("directions", "loadings")]
    weight_charts = [
        (view.caption, heatmap(view) if isinstance(view, Heatmap) else charts.curves(view)) for view in weights
    ]
    before_and_after = Message("Before and after")
    return {
        "table": [*([data.series(table)] if table.explorer.rows.all_dated else []), data.pairs(table)],
        "standardising": [
            Figure("spread", spreads.caption, data.SPREAD_READING, charts.spread(spreads)),
            _choices(
                "standardised",
                before_and_after,
                Message(
                    "Standardising turns covariances into correlations, in which no column stands out by its size."
                ),
                _heatmaps(covariance(model), correlation(model)),
            ),
        ],
        "decomposition": [
            equations["decomposition"],
            _choices(
                "layers",
                Message("P, layer by layer"),
                Message("Add components, and watch P take shape."),
                _heatmaps(*built_up),
            ),
        ],
        "scores": [
            _choices("weights", Message("Directions and loadings"), components.LOADINGS_READING, weight_charts),
            equations["scores"],
            replace(score_map(table), name="map", reading=Message("Each point is a row, placed by two of its scores.")),
        ],
        "diagonal": [
            _choices(
                "turned",
                before_and_after,
                Message("The same variance, in the columns' basis and in the components'."),
                _heatmaps(built_up[-1], score_covariances(model)),
            ),
            equations["diagonal"],
        ],
        "shares": [_keeping(model)],
        "rebuilding": [
            *(part for part in reconstruction.reconstruction(table) if isinstance(part, Figure)),
            replace(
                data.pairs(table),
                name="rebuilt-pairs",
                panel="rebuiltPairs",
                reading=Message("Add a component, and the line opens into a cloud."),
            ),
        ],
    }


def _keeping(model: Model) -> Figure:
    view, options = scree(model), []
    for kept in range(1, min(len(view.shares), _MOST_KEPT_CHOICES) + 1):
        chosen = replace(view, kept=kept)
        options.append((captioned(chosen.kept_label, *view.caption.remarks), charts.scree(chosen)))
    return _choices("keeping", view.caption.title, Message("Choose how many components to keep."), options)


def _images(images: ReportContext) -> Figures:
    reading = Message("Choose a component, and add more or less of it to the mean image.")
    mixer = Figure("mixer", captioned(Message("The mean plus one component")), reading, panel="mixer")
    gallery = [part for part in reconstruction.compression(images) if isinstance(part, Figure) and part.panel]
    view = scree(images.model)
    shares = Figure("image-shares", view.caption, checks.SCREE_READING, charts.scree(view))
    return {"eigenimages": [*components.component_images(images), mixer], "compression": [*gallery, shares]}
