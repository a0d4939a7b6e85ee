"""The look that all figures share. It gives way to whatever the user has set in rcParams, and leaves no trace there."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, ParamSpec

import matplotlib
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from eigenlens._arguments import check_switch
from eigenlens._views.shared import palette
from eigenlens.plots._helpers.fonts import families_for
from eigenlens.plots._helpers.showing import hand_to_pyplot

Arguments = ParamSpec("Arguments")

MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*", "<", ">")
DIVERGING = LinearSegmentedColormap.from_list("eigenlens", palette.DIVERGING)
INK = "#1f2933"
# Every size in this package is for a base font of so many points, and follows the user's own.
_BASE_SIZE = 9
# Axes of the user's that are narrower than this, in inches, are a journal's panel, and get its size of type.
_PANEL_WIDTH, _PANEL_SIZE = 2.8, 7
# How far from the background towards the colour of text.
_MUTED, _FAINT = 0.72, 0.22
# Users' text must not be read as TeX, whatever the settings.
_REQUIRED: Any = {"text.parse_math": False, "text.usetex": False, "axes.formatter.use_mathtext": False}
_SIZES = {
    "font.size": _BASE_SIZE,
    "axes.titlesize": 9,
    "axes.labelsize": 9,
    "figure.titlesize": 10.5,
    "legend.fontsize": 8,
    "legend.title_fontsize": 8,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
}
_PREFERRED: Any = {
    "axes.prop_cycle": cycler(color=palette.PALETTE),
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "figure.titleweight": "bold",
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "date.converter": "concise",
    **dict.fromkeys(("text.color", "axes.labelcolor"), INK),
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), "#4a5561"),
    **dict.fromkeys(("xtick.major.width", "ytick.major.width"), 0.6),
    **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 2.5),
}
SETTINGS_LOCK = threading.RLock()
# Every figure takes `bare`. `styled` passes it on in this, to the one place that draws titles and captions.
BARE = ContextVar("bare", default=False)


def is_set(name: Any) -> bool:
    """Whether the setting is other than Matplotlib's default."""
    return bool(matplotlib.rcParams[name] != matplotlib.rcParamsDefault[name])


@contextmanager
def settings(small: bool = False) -> Iterator[None]:
    with SETTINGS_LOCK:
        usual = _PANEL_SIZE if small else _BASE_SIZE
        scale = (matplotlib.rcParams["font.size"] if is_set("font.size") else usual) / _BASE_SIZE
        ours = _PREFERRED | {name: points * scale for name, points in _SIZES.items()}
        with matplotlib.rc_context({name: value for name, value in ours.items() if not is_set(name)} | _REQUIRED):
            yield


def size(points: float) -> float:
    """A font size that is in proportion to the base one."""
    return points * matplotlib.rcParams["font.size"] / _BASE_SIZE


def cycle() -> list[Any]:
    return matplotlib.rcParams["axes.prop_cycle"].by_key().get("color", list(palette.PALETTE))


def colour(number: int) -> Any:
    colours = cycle()
    return colours[number % len(colours)]


def ink() -> Any:
    return matplotlib.rcParams["text.color"]


def paper() -> Any:
    background = matplotlib.rcParams["axes.facecolor"]
    return "white" if background == "none" else background


def muted() -> str:
    return mixed(paper(), ink(), _MUTED)


def faint() -> str:
    return mixed(paper(), ink(), _FAINT)


def mixed(start: Any, end: Any, part: float) -> str:
    red, green, blue = (a + part * (b - a) for a, b in zip(to_rgb(start), to_rgb(end), strict=True))
    return to_hex((red, green, blue))


def is_small_panel(ax: object) -> bool:
    return isinstance(ax, Axes) and ax.bbox.width < _PANEL_WIDTH * ax.figure.dpi


def _set_sizes(ax: Axes) -> None:
    """The axes were made under other settings."""
    ax.tick_params(labelsize=matplotlib.rcParams["xtick.labelsize"], length=matplotlib.rcParams["xtick.major.size"])
    for label in (ax.xaxis.label, ax.yaxis.label):
        label.set_fontsize(matplotlib.rcParams["axes.labelsize"])


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    @functools.wraps(draw)
    def drawn(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        check_switch(options.get("bare"), "bare")
        context = copy_context()
        context.run(BARE.set, bool(options.get("bare")))
        ax: Any = options.get("ax")
        with settings(small := is_small_panel(ax)):
            if small:
                _set_sizes(ax)
            figure = context.run(draw, *arguments, **options)
            set_fonts(ax or figure)
        hand_to_pyplot(figure, is_new=ax is None)  # outside the settings, which would undo its choice of backend
        return figure

    return drawn


def set_fonts(owner: Figure | Axes) -> None:
    """Give every text the fonts that it needs, and keep it from being read as TeX."""
    texts = owner.findobj(Text)
    ticks = (label for ax in owner.findobj(Axes) for axis in (ax.xaxis, ax.yaxis) for label in axis.get_ticklabels())
    families = families_for("".join(text.get_text() for text in (*texts, *ticks)))
    for text in owner.findobj(Text):
        text.set_fontfamily(families)
        if "\\mathdefault" not in text.get_text():
            text.set_parse_math(False)
