"""Scenes drawn by Matplotlib, to GIF or MP4."""

from __future__ import annotations

import shutil
import subprocess
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.text import Text
from PIL import Image

from eigenlens._arguments import is_count
from eigenlens._errors import DataError
from eigenlens._model.model import Model, input_paths
from eigenlens._output import PathLike, check_target, replacing
from eigenlens._text.wording import printable, rounded
from eigenlens._views.scenes import frames as scene_tones
from eigenlens._views.scenes.frames import Frame, Scene
from eigenlens._views.scenes.staging import make_scene
from eigenlens.plots._drawing import Drawing
from eigenlens.plots._marks import origin_lines
from eigenlens.plots._style import colour, faint, ink, muted, set_fonts, settings

_RATE = 12
_MOST_FRAMES = 1200
_SIZE = (5.6, 6.6)


def animate(model: Model, scene: str, path: PathLike, *, columns: Any = None, frames: int = 72) -> Path:
    """Write a scene to a GIF or, where ffmpeg is installed, an MP4.

    Args:
        scene: "basis", "projection", "sweep", "covariance", "decorrelation", "stretch" or "groups".
        columns: The two columns to draw; by default the most correlated pair of like spread.
        frames: How many frames, at 12 a second.
    """
    inputs = input_paths(model)
    target = check_target(path, inputs, (".gif", ".mp4"))
    if not is_count(frames, 2) or frames > _MOST_FRAMES:
        raise DataError(f"--frames takes a count from 2 to {_MOST_FRAMES:,}, not {frames}.")
    video = target.suffix.lower() == ".mp4"
    if video and not shutil.which("ffmpeg"):
        raise DataError("MP4 needs ffmpeg, which is not installed. Install it, or write a .gif.")
    pictures = _pictures(make_scene(model, scene, columns), frames)
    with replacing(target, inputs) as draft, settings():
        if video:
            _write_video(pictures, draft)
        else:
            first, *rest = (
                picture.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE) for picture in pictures
            )
            first.save(
                draft,
                "GIF",
                save_all=True,
                append_images=rest,
                loop=0,
                duration=[1000 // _RATE] * (frames - 1) + [1500],
            )
    return target


def _write_video(pictures: Iterator[Image.Image], path: Path) -> None:
    size = f"{round(100 * _SIZE[0])}x{round(100 * _SIZE[1])}"
    source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", size, "-r", str(_RATE), "-i", "-"]
    command = ["ffmpeg", "-v", "error", *source, "-pix_fmt", "yuv420p", "-f", "mp4", f"file:{path}"]
    done = subprocess.run(
        command, input=b"".join(picture.tobytes() for picture in pictures), capture_output=True, check=False
    )
    if done.returncode:
        raise DataError(f"ffmpeg could not write the video: {printable(done.stderr.decode(errors='replace'))[-200:]}")


def _colour(tone: int) -> str:
    return {scene_tones.FAINT: faint(), scene_tones.INK: ink()}.get(tone) or colour(tone)


def _pictures(scene: Scene, count: int) -> Iterator[Image.Image]:
    frames = scene.frames(count)
    figure = Drawing(*_SIZE)
    figure.set(layout_engine="none", dpi=100, size_inches=_SIZE)
    ax = figure.add_axes(
        (0.15, 0.185, 0.76, 0.76 * _SIZE[0] / _SIZE[1]),
        xlim=(-scene.reach, scene.reach),
        ylim=(-scene.reach, scene.reach),
    )
    ax.set(xlabel=str(scene.axis_titles[0]), ylabel=str(scene.axis_titles[1]))
    ax.locator_params(nbins=5)
    origin_lines(ax)
    figure.text(0.04, 0.975, str(scene.title), va="top", fontsize=11, fontweight="bold")
    figure.text(0.04, 0.012, textwrap.fill(str(scene.remark), 88), fontsize=7.5, color=muted())
    caption = figure.text(0.04, 0.932, "", va="top")
    # Fixed places, so that the numbers do not jump about as their widths change.
    slots = max(len(frame.readout) for frame in frames) or 1
    readouts = [figure.text(0.04 + 0.94 * slot / slots, 0.066, "", fontsize=8) for slot in range(slots)]
    set_fonts(figure, "".join(str(frame.caption) for frame in frames))
    for frame in frames:
        caption.set_text(textwrap.fill(str(frame.caption), 76))
        texts = [
            f"{textwrap.shorten(str(name), 160 // slots // 2 + 4, placeholder='…')}\n{rounded(value, 4)}"
            for name, value in frame.readout
        ]
        for slot, text in enumerate(readouts):
            text.set_text(texts[slot] if slot < len(texts) else "")
        drawn = list(_draw(ax, frame, scene.reach, caption))
        figure.canvas.draw()
        yield Image.fromarray(np.asarray(cast(Any, figure.canvas).buffer_rgba())).convert("RGB")
        for artist in drawn:
            artist.remove()


def _draw(ax: Axes, frame: Frame, reach: float, like: Text) -> Iterator[Any]:
    for label in (ax.xaxis.label, ax.yaxis.label):
        label.set_visible(frame.axes_shown)
    for tone, corners in frame.boxes:
        boxes = corners[:, None, :] * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        yield ax.add_collection(
            PolyCollection(list(boxes), facecolors=_colour(tone), alpha=0.07, linewidths=0), autolim=False
        )
    for tone, segments in frame.lines:
        bold = len(segments) == 1
        yield ax.add_collection(
            LineCollection(
                list(segments), colors=_colour(tone), linewidths=1.3 if bold else 0.6, alpha=1 if bold else 0.65
            ),
            autolim=False,
        )
    tones = np.broadcast_to(frame.tones, len(frame.points))
    order = np.argsort(tones != scene_tones.FAINT, kind="stable")
    yield ax.scatter(
        frame.points[order, 0],
        frame.points[order, 1],
        s=13,
        c=[_colour(int(tone)) for tone in tones[order]],
        linewidths=0,
        alpha=0.85,
        zorder=3,
    )
    for tone, arrow_label, tip in frame.arrows:
        name = str(arrow_label)
        style = {"arrowstyle": "-|>", "color": _colour(tone), "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
        yield ax.annotate("", tuple(tip), (0, 0), arrowprops=style, zorder=4)
        place = tip + 0.09 * reach * tip / (np.linalg.norm(tip) or 1.0)
        backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 1}
        yield ax.text(
            place[0],
            place[1],
            name,
            color=_colour(tone),
            ha="left" if tip[0] > 0.2 * abs(tip[1]) and len(name) < 8 else "center",
            va="bottom" if len(name) >= 8 else "center",
            bbox=backing,
            fontfamily=like.get_fontfamily(),
            zorder=5,
        )
