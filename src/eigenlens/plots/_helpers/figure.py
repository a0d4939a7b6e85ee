"""A figure as a whole: its size, its title and caption, and saving it."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from eigenlens._errors import DataError
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import printable
from eigenlens._views.shared.captions import Caption
from eigenlens.plots._helpers.fonts import wrapped
from eigenlens.plots._helpers.style import BARE, is_set, muted, size

# Text with this id shrinks with its cell, where other text stops at a readable size.
IN_CELL = "in-cell"
_SMALLEST_SCALE = 0.74
# A figure's height allows for so many lines of caption, and grows for more.
_CAPTION_LINES, _LINE_SPACING = 2, 1.2
_ROOM_FOR_WORDS = 0.45  # inches, for the title and those lines
_LINE_SHARES, _RIGHT_EDGE = (0.96, 0.91, 0.86, 0.8, 0.7, 0.6), 0.995  # of the figure's width


class Drawing(Figure):
    """A Figure that wraps its title and caption to its width."""

    words: Caption
    caption: str  # the title and remarks as text, for a journal's legend

    def __init__(self, width: float, height: float) -> None:
        # Larger text gets some more room, but not so much that it would print at the same size.
        growth = max(size(1.0), 1.0) ** 0.75
        self.has_users_size = is_set("figure.figsize")
        figsize = None if self.has_users_size else (width * growth, height * growth)
        super().__init__(figsize=figsize, layout=ConstrainedLayoutEngine(w_pad=0.06, h_pad=0.055))
        FigureCanvasAgg(self)
        self.wrapped: list[tuple[Text, str]] = []

    def grow(self, width: float = 0.0, height: float = 0.0) -> None:
        """By so many inches, unless the user has set the size."""
        if not self.has_users_size:
            self.set_size_inches(self.get_figwidth() + width, self.get_figheight() + height)

    def rewrap(self, renderer: Any = None) -> None:
        """At a low resolution each letter takes a whole number of pixels, so only the renderer knows a line's width."""
        for text, sentence in self.wrapped:
            if "".join(text.get_text().split()) != "".join(sentence.split()):
                continue  # the user has put other words there
            for share in _LINE_SHARES:
                text.set_text(wrapped(sentence, text, share * self.get_figwidth()))
                if renderer is None or text.get_window_extent(renderer).x1 < _RIGHT_EDGE * self.bbox.x1:
                    break

    def draw(self, renderer: Any) -> None:
        # Equal scales only ever widen the limits, so each change of layout would leave the data a little smaller.
        for ax in self.axes:
            if ax.get_adjustable() == "datalim":
                ax.autoscale_view()
        with without_glyph_warnings():
            self.rewrap(renderer)
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with without_glyph_warnings():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()


@contextmanager
def without_glyph_warnings() -> Iterator[None]:
    """Choosing the fonts has already warned once; Matplotlib would warn for every glyph."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def panel(ax: Axes | None, width: float = 6.2, height: float = 4.2) -> tuple[Figure, Axes]:
    if ax is None:
        ax = Drawing(width, height).add_subplot()
    elif not isinstance(ax, Axes):
        raise DataError(f"ax takes a Matplotlib Axes, not {type(ax).__name__}.")
    return cast(Figure, ax.get_figure(root=True)), ax


def describe(figure: Figure, caption: Caption, ax: Axes | None = None) -> Figure:
    """A title above, and remarks below. The user's axes get the title alone, since remarks would run into the next."""
    title, remarks = printable(caption.title), printable(sentences(*caption.remarks))
    owner: Any = figure if ax is None else ax
    owner.words, owner.caption = caption, printable(sentences(Message("{words}.", words=title), *caption.remarks))
    if ax is not None:
        width, height = ax.bbox.width / figure.dpi, ax.bbox.height / figure.dpi
        ax.yaxis.label.set_text(wrapped(ax.get_ylabel(), ax.yaxis.label, height))
        if not BARE.get():
            heading = ax.set_title(title)
            heading.set_text(wrapped(title, heading, width))
        return figure
    assert isinstance(figure, Drawing)
    if BARE.get():
        figure.grow(height=-_ROOM_FOR_WORDS)
        return figure
    figure.wrapped.append((figure.suptitle(title, x=0.012, ha="left"), title))
    if remarks:
        figure.wrapped.append((figure.supxlabel(remarks, x=0.012, ha="left", fontsize=size(8), color=muted()), remarks))
    figure.rewrap()
    further_lines = max(figure.wrapped[-1][0].get_text().count("\n") + 1 - _CAPTION_LINES, 0)
    figure.grow(height=further_lines * _LINE_SPACING * size(8) / 72)
    return figure


def set_width(figure: Figure, inches: float) -> None:
    """Resize for print, with text that stays at 6 points or more."""
    ratio = inches / figure.get_figwidth()
    scale = float(min(max(ratio, _SMALLEST_SCALE), max(1.0, ratio**0.5)))
    figure.set_size_inches(inches, figure.get_figheight() * max(ratio, (ratio + scale) / 2))
    sizes = {text: float(text.get_fontsize()) for text in figure.findobj(Text)}
    for ax in figure.findobj(Axes):
        for axis in (ax.xaxis, ax.yaxis):
            if labels := axis.get_ticklabels():
                axis.set_tick_params(labelsize=float(labels[0].get_fontsize()) * scale)
    for text, points in sizes.items():
        text.set_fontsize(points * (0.9 * ratio if text.get_gid() == IN_CELL and ratio < 1 else scale))
    if isinstance(figure, Drawing):
        figure.rewrap()
