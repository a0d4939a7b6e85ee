"""The pieces that a section of a page is made of. The template knows how to show each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from eigenlens._report.html.saved_table import SavedTable
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import Caption, Label

# A description of a chart, as Plotly takes it and `charts.js` extends it.
Spec = dict[str, Any]


@dataclass(frozen=True)
class Paragraph:
    text: Label
    kind: str = "paragraph"


@dataclass(frozen=True)
class Notes:
    items: Sequence[Label]
    kind: str = "notes"


@dataclass(frozen=True)
class Figure:
    """A chart, or a panel with controls of its own. The page's script fills it."""

    name: str  # its id, and the name of its downloads
    caption: Caption
    reading: Message  # how to read it
    spec: Spec | None = None
    panel: str | None = None
    kind: str = "figure"

    @property
    def height(self) -> int:
        """The room to keep for it until it is drawn, in CSS pixels."""
        return 420 if self.spec is None else self.spec.get("height", 420)


@dataclass(frozen=True)
class Cell:
    text: Label
    number: float | None = None  # in full, for sorting and saving
    bold: bool = False


@dataclass(frozen=True)
class Grid:
    name: str
    title: Message
    header: Sequence[Label]
    rows: Sequence[Sequence[Cell]]
    remark: Message | None = None  # of anything that is cut; a file of the shown rows has it too
    picks: Sequence[int] = ()  # for a table of the data's rows, their positions among the page's
    folded: bool = False  # closed at first, since a chart shows the same numbers
    uncut: SavedTable | None = None  # what is saved, if that is more than is shown
    kind: str = "grid"


@dataclass(frozen=True)
class Pictures:
    caption: Caption
    reading: Message
    items: Sequence[tuple[Message, str]]  # each a title and an address
    kind: str = "pictures"


@dataclass(frozen=True)
class Heading:
    name: str
    text: Message
    kind: str = "heading"


@dataclass(frozen=True)
class Formula:
    mathml: Markup
    kind: str = "formula"


@dataclass(frozen=True)
class Readout:
    items: Sequence[tuple[Message, str]]  # each a name and its number
    kind: str = "readout"


@dataclass(frozen=True)
class Code:
    text: str
    kind: str = "code"


@dataclass(frozen=True)
class Exercise:
    question: Message
    answer: Message
    solution: str
    kind: str = "exercise"


Part = Paragraph | Notes | Figure | Grid | Pictures | Heading | Formula | Readout | Code | Exercise
