"""What the report says, section by section. A section that raises DataError is undefined here, and is left out."""

from collections.abc import Callable, Iterator

from eigenlens._report.parts import Part
from eigenlens._report.sections import checks, components, data, rows
from eigenlens._report.subject import Subject
from eigenlens._text.messages import Message

# By their ids. The results come before the description of the data.
SECTIONS: dict[str, tuple[Message, Callable[[Subject], Iterator[Part]]]] = {
    "the-components": (Message("The components"), components.the_components),
    "groups": (Message("Groups"), rows.groups),
    "through-time": (Message("Through time"), rows.through_time),
    "outliers": (Message("Outliers"), rows.outliers),
    "reconstruction": (Message("Reconstruction"), checks.reconstruction),
    "how-many": (Message("How many"), checks.how_many),
    "rotation": (Message("Rotation"), components.rotation),
    "stability": (Message("Stability"), checks.sampling_error),
    "the-data": (Message("The data"), data.the_data),
    "the-geometry": (Message("The geometry"), data.geometry),
}
