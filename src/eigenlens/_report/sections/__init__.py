"""What the report says, section by section. A section that raises DataError is undefined here, and is left out."""

from collections.abc import Callable, Iterator
from typing import Any

from eigenlens._model.state import FittedState
from eigenlens._report.html.elements import Part
from eigenlens._report.pages.context import ReportContext
from eigenlens._report.sections import checks, components, data, groups, outliers, paper, reconstruction, time
from eigenlens._text.messages import Message

Sections = dict[str, tuple[Message, Callable[[ReportContext], Iterator[Part]]]]

# By their ids. The results come before the description of the data.
_SECTIONS: Sections = {
    "the-components": (Message("The components"), components.the_components),
    "groups": (Message("Groups"), groups.groups),
    "composite": (Message("Composite index"), paper.composite),
    "clusters": (Message("Clusters"), paper.clusters),
    "through-time": (Message("Through time"), time.through_time),
    "outliers": (Message("Outliers"), outliers.outliers),
    "reconstruction": (Message("Reconstruction"), reconstruction.reconstruction),
    "how-many": (Message("How many"), checks.how_many),
    "rotation": (Message("Rotation"), components.rotation),
    "tables": (Message("Tables"), paper.standard_tables),
    "stability": (Message("Stability"), checks.sampling_error),
    "the-data": (Message("The data"), data.the_data),
    "the-geometry": (Message("The geometry"), data.geometry),
}


_FOR_IMAGES = {
    "the-components": components.component_images,
    "reconstruction": reconstruction.compression,
    "the-data": data.preparation,
    "the-geometry": data.scenes,
}
_FOR_FIELDS = {
    "the-components": components.component_maps,
    "through-time": lambda _: iter(()),  # the series stand beside their maps
    "reconstruction": reconstruction.recovery,
    "the-data": data.preparation,
    "the-geometry": lambda _: iter(()),
}
# The scenes and equations are of numbers.
_FOR_CATEGORIES = {"the-geometry": lambda _: iter(())}
_WITHOUT_ROWS = ("the-components", "how-many", "rotation", "tables")
_BY_KIND: dict[str, Any] = {
    "grid": _FOR_IMAGES,
    "field": _FOR_FIELDS,
    "mixed": _FOR_CATEGORIES,
    "categories": _FOR_CATEGORIES,
}


def sections_for(fit: FittedState) -> Sections:
    if fit.matrix is not None:
        return {name: _SECTIONS[name] for name in _WITHOUT_ROWS} | {"the-data": (Message("The data"), data.the_matrix)}
    own = _BY_KIND.get(fit.layout.kind, {})
    return {name: (heading, own.get(name, write)) for name, (heading, write) in _SECTIONS.items()}
