"""The look that all figures share, applied without leaving a trace in Matplotlib's settings."""

from __future__ import annotations

import functools
import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, cast

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from eigenlens._errors import DataError
from eigenlens._text.wording import printable
from eigenlens._views.captions import Caption
from eigenlens.plots._fonts import BASE, families_for

Arguments = ParamSpec("Arguments")

# Okabe and Ito's colours for colour-blind readers, then some of Paul Tol's. Markers differ too.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255", "#999933", "#555555")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "h")
BLUE, RED, GREEN = PALETTE[:3]
INK, MUTED, FAINT = "#1f2933", "#616e7c", "#cbd2d9"
DIVERGING = LinearSegmentedColormap.from_list("eigenlens", ["#08519c", "#6baed6", "#ffffff", "#f4a261", "#b23a00"])
# Text with this id shrinks with its cell, where other text stops at a readable size.
IN_CELL = "in-cell"

_SMALLEST_SCALE = 0.74
_SETTINGS: Any = {
    "font.family": [BASE],
    "font.size": 9,
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.labelsize": 9,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.facecolor": "white",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.use_mathtext": False,
    "axes.axisbelow": True,
    "axes.grid": False,
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.title_fontsize": 8,
    "date.converter": "concise",
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in {
            "labelsize": 8,
            "color": MUTED,
            "labelcolor": INK,
            "major.width": 0.6,
            "major.size": 2.5,
        }.items()
    },
}
_SETTINGS_LOCK = threading.RLock()


class Drawing(Figure):
    """A Figure that shows itself in a notebook without pyplot, and wraps its title and caption to its width."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__(
            figsize=(width, height), layout=ConstrainedLayoutEngine(w_pad=0.06, h_pad=0.055), facecolor="white"
        )
        FigureCanvasAgg(self)
        self.wrapped: list[tuple[Text, str]] = []

    def rewrap(self) -> None:
        for text, sentence in self.wrapped:
            wide = sum(ord(char) > 0x2E7F for char in sentence) / max(len(sentence), 1)
            em = (0.62 if text.get_fontweight() == "bold" else 0.55) * (1 + wide) * float(text.get_fontsize())
            lines = textwrap.fill(sentence.replace(" %", "\0%"), int(72 * self.get_figwidth() / em))
            text.set_text(lines.replace("\0%", " %"))

    def draw(self, renderer: Any) -> None:
        with _without_glyph_warnings():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _without_glyph_warnings():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()


@contextmanager
def _without_glyph_warnings() -> Iterator[None]:
    """Choosing the fonts has already warned once; Matplotlib would warn for every glyph."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


@contextmanager
def settings() -> Iterator[None]:
    with _SETTINGS_LOCK, matplotlib.rc_context(_SETTINGS):
        yield


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    @functools.wraps(draw)
    def drawn(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        with settings():
            figure = draw(*arguments, **options)
            set_fonts(cast(Any, options.get("ax")) or figure)
        return figure

    return drawn


def set_fonts(owner: Figure | Axes, also: str = "") -> None:
    """Give every text the fonts that it needs, and keep it from being read as TeX."""
    texts = owner.findobj(Text)
    ticks = (label for ax in owner.findobj(Axes) for axis in (ax.xaxis, ax.yaxis) for label in axis.get_ticklabels())
    families = families_for(also + "".join(text.get_text() for text in (*texts, *ticks)))
    for text in owner.findobj(Text):
        text.set_fontfamily(families)
        if "\\mathdefault" not in text.get_text():
            text.set_parse_math(False)


def panel(ax: Axes | None, width: float = 6.2, height: float = 4.2) -> tuple[Figure, Axes]:
    if ax is None:
        ax = Drawing(width, height).add_subplot()
    elif not isinstance(ax, Axes):
        raise DataError(f"ax takes a Matplotlib Axes, not {type(ax).__name__}.")
    return cast(Figure, ax.get_figure(root=True)), ax


def describe(figure: Figure, caption: Caption, ax: Axes | None = None) -> Figure:
    """A title above, and remarks below: on the figure if it is ours alone, and otherwise on the user's axes."""
    title, remarks = printable(caption.title), " ".join(map(printable, caption.remarks))
    if ax is not None:
        ax.set_title(title, loc="left")
        below = {"xycoords": ("axes fraction", ax.xaxis.label), "textcoords": "offset points", "va": "top"}
        ax.annotate(textwrap.fill(remarks, 60), (0, 0), (0, -6), fontsize=7, color=MUTED, **below)  # type: ignore[arg-type]
        return figure
    assert isinstance(figure, Drawing)
    figure.wrapped.append((figure.suptitle(" ", x=0.012, ha="left", fontsize=10.5, fontweight="bold"), title))
    if remarks:
        figure.wrapped.append((figure.supxlabel(" ", x=0.012, ha="left", fontsize=8, color=MUTED), remarks))
    figure.rewrap()
    return figure


def strip_words(figure: Figure) -> None:
    """Remove the title and caption, which a journal sets itself."""
    for text, _ in figure.wrapped if isinstance(figure, Drawing) else ():
        text.set(visible=False, in_layout=False)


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
    for text, size in sizes.items():
        text.set_fontsize(size * (0.9 * ratio if text.get_gid() == IN_CELL and ratio < 1 else scale))
    if isinstance(figure, Drawing):
        figure.rewrap()


def save(figure: Figure, target: Any, kind: str, dpi: int) -> None:
    """The same figure gives the same bytes, and PDF text stays editable."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    outlines_only = any(
        len(text.get_fontfamily()) > 1 for text in figure.findobj(Text)
    )  # CJK fonts are rarely TrueType
    with (
        _SETTINGS_LOCK,
        matplotlib.rc_context({"svg.hashsalt": "eigenlens", "pdf.fonttype": 3 if outlines_only else 42}),
    ):
        figure.savefig(target, format=kind, dpi=dpi, metadata=undated)
