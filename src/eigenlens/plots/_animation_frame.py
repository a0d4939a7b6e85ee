"""One frame of a scene, drawn by Matplotlib: the picture on the left, and its words and numbers on the right."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from matplotlib.ticker import FuncFormatter, MultipleLocator
from PIL import Image

from eigenlens._text.messages import Message, sentences
from eigenlens._views.scenes import shapes as tones
from eigenlens._views.scenes.shapes import Frame, Graph, Scene, Tag, fixed, tick_step
from eigenlens._views.shared.palette import GREY
from eigenlens.plots._helpers.figure import Drawing
from eigenlens.plots._helpers.fonts import families_for, wrapped
from eigenlens.plots._helpers.label_placement import legible
from eigenlens.plots._helpers.legends_and_lines import legend
from eigenlens.plots._helpers.scatter import key
from eigenlens.plots._helpers.style import colour, faint, ink, muted, paper, set_fonts

_DPI = 100
# In parts of the figure: the picture, the place for a graph, matrices or a legend, and the column of words.
_PICTURE, _INSET = (0.075, 0.17, 0.5, 0.775), (0.67, 0.235, 0.305, 0.2)
_LEFT, _RIGHT, _READOUT_TOP, _READOUT_LINE = 0.615, 0.98, 0.685, 0.037
_FILLED = 0.95  # of a line, since small letters are drawn a little wider than they measure
_THUMBNAIL_POINTS = 24


def _colour(tone: int) -> Any:
    return {tones.FAINT: faint(), tones.INK: ink(), tones.GREY: GREY}.get(tone) or colour(tone)


class Stage:
    PIXELS = (900, 580)

    def __init__(self, scene: Scene) -> None:
        self._scene, script = scene, scene.script
        self._figure = figure = Drawing(1, 1)
        figure.set(layout_engine="none", dpi=_DPI, size_inches=np.divide(self.PIXELS, _DPI))
        self._ax = figure.add_axes(_PICTURE)
        self._ax.spines[:].set_visible(True)
        self._ax.tick_params(labelsize=8.5)
        for axis in (self._ax.xaxis, self._ax.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:zg}".replace("-", "−")))
        self._words(script.title, _LEFT, 0.945, _RIGHT, fontsize=11, fontweight="bold")
        self._words(
            sentences(script.key, scene.remark),
            0.015,
            0.075,
            _RIGHT,
            fontsize=8,
            color=muted(),
        )
        self._inset = figure.add_axes(_INSET)
        if script.graph is None:
            self._inset.set_axis_off()
        else:
            self._graph(script.graph)
        if script.legend:
            keys, labels = zip(*((key(_colour(tone)), label) for label, tone in script.legend), strict=True)
            legend(
                self._inset, keys, labels, bbox_to_anchor=(_LEFT, 0.54), bbox_transform=figure.transFigure, fontsize=9
            )

    def picture(self, number: int, frame: Frame) -> Image.Image:
        drawn = [*self._draw(frame), *self._beside(number, frame)]
        set_fonts(self._figure)
        self._figure.canvas.draw()
        picture = Image.fromarray(np.asarray(cast(Any, self._figure.canvas).buffer_rgba())).convert("RGB")
        for artist in drawn:
            artist.remove()
        return picture

    def _words(self, words: object, left: float, top: float, right: float, **style: Any) -> Artist:
        text = self._figure.text(left, top, "", va="top", fontfamily=families_for(str(words)), **style)
        text.set_text(wrapped(str(words), text, _FILLED * (right - left) * self._figure.get_figwidth()))
        return text

    def _graph(self, graph: Graph) -> None:
        ax = self._inset
        lines = [ax.plot(graph.x, values, color=_colour(tone))[0] for _, values, tone in graph.curves]
        ax.axhline(0, color=faint(), linewidth=0.8, zorder=0)
        for label, place in graph.marks:
            ax.axvline(place, color=muted(), linewidth=0.6, linestyle=":")
            ax.text(place, 1.02, str(label), transform=ax.get_xaxis_transform(), ha="center", va="bottom", fontsize=8)
        ax.margins(x=0)
        ax.locator_params(nbins=4)
        ax.tick_params(labelsize=8)
        ax.set_xlabel(str(graph.x_title), fontsize=8, labelpad=1)
        names = [name for name, _, _ in graph.curves]
        legend(ax, lines, names, loc="upper left", bbox_to_anchor=(0, -0.33), fontsize=8, labelspacing=0.1)

    def _draw(self, frame: Frame) -> Iterator[Artist]:
        ax, reach = self._ax, self._scene.reach * frame.zoom
        titles = frame.axis_titles or self._scene.axis_titles
        ax.set(xlim=(-reach, reach), ylim=(-reach, reach))
        ax.set_xlabel(str(titles[0]), fontsize=9.5)
        ax.set_ylabel(str(titles[1]), fontsize=9.5)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MultipleLocator(tick_step(reach)))
        ax.grid(True, color=faint(), linewidth=0.5, alpha=float(frame.grid))
        for line in (ax.axhline, ax.axvline) if frame.grid else ():
            yield line(0, color=GREY, linewidth=0.7, zorder=1)
        for tone, corners in frame.boxes:
            boxes = corners[:, None, :] * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
            opacity = float(np.clip(1.5 / max(len(boxes), 1), 0.035, 0.25))
            yield ax.add_collection(PolyCollection(list(boxes), facecolors=_colour(tone), alpha=opacity), autolim=False)
        for lines in frame.lines:
            look: Any = {"colors": _colour(lines.tone), "linewidths": 1.4 if lines.bold else 0.7, "zorder": 2}
            yield ax.add_collection(LineCollection(list(lines.segments), **look), autolim=False)
        for dots in frame.dots:
            colours = [_colour(int(tone)) for tone in np.broadcast_to(dots.tones, len(dots.places))]
            area = (10 if dots.small else 24) * (1 if len(dots.places) < 100 else 0.6)
            yield ax.scatter(dots.places[:, 0], dots.places[:, 1], area, colours, linewidths=0, zorder=3)
        for place, picture in (self._scene.script.thumbnails[at] for at in frame.thumbnails):
            image = OffsetImage(picture, zoom=_THUMBNAIL_POINTS / max(picture.shape[:2]))
            yield ax.add_artist(AnnotationBbox(image, tuple(place), pad=0.05))
        for tag in frame.tags:
            yield from _tag(ax, tag)

    def _beside(self, number: int, frame: Frame) -> Iterator[Artist]:
        figure, steps = self._figure, self._scene.script.steps
        caption = Message(
            "{number}/{count}. {caption}", number=number + 1, count=len(steps), caption=steps[number].caption
        )
        yield self._words(caption, _LEFT, 0.865, _RIGHT, fontsize=9.5)
        for line, (name, value) in enumerate(frame.readout):
            top = _READOUT_TOP - line * _READOUT_LINE
            yield figure.text(_LEFT, top, str(name), va="top", fontsize=9, color=muted())
            yield figure.text(_RIGHT, top, value, va="top", ha="right", fontsize=9)
        if frame.cursor is not None:
            yield self._inset.axvline(frame.cursor, color=ink(), linewidth=1.3)
        for at, matrix in enumerate(frame.matrices):
            middle = _LEFT + (at + 0.5) * (_RIGHT - _LEFT) / len(frame.matrices)
            box = {"facecolor": paper(), "edgecolor": colour(1) if matrix.active else faint(), "linewidth": 1.5}
            width = max(len(fixed(cell)) for cell in matrix.cells.ravel())
            # Figure spaces are as wide as digits.
            rows = ("  ".join(fixed(cell).rjust(width, "\N{FIGURE SPACE}") for cell in row) for row in matrix.cells)
            yield figure.text(middle, 0.47, str(matrix.name), ha="center", fontsize=11)
            yield figure.text(
                middle, 0.44, "\n".join(rows), ha="center", va="top", fontsize=8.5, bbox=box, linespacing=1.5
            )


def _tag(ax: Axes, tag: Tag) -> Iterator[Artist]:
    own, heading = _colour(tag.tone), tag.place / (np.linalg.norm(tag.place) or 1.0) * tag.arrow
    if tag.arrow:
        style = {"arrowstyle": "-|>", "color": own, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
        yield ax.annotate("", tuple(tag.place), (0, 0), arrowprops=style, zorder=4, annotation_clip=False)
    across, up = np.round(heading * 1.2).astype(int) + 1
    yield ax.annotate(
        str(tag.label),
        tuple(tag.place),
        tuple(5 * heading),
        textcoords="offset points",
        ha=("right", "center", "left")[across],
        va=("top", "center", "bottom")[up],
        color=legible(own),
        fontsize=12 if tag.strong else 9,
        bbox={"facecolor": paper(), "edgecolor": "none", "alpha": 0.8, "pad": 1},
        zorder=5,
    )
