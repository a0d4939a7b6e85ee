"""Scenes written to GIF or MP4."""

from __future__ import annotations

import base64
import io
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, overload

import numpy as np
from PIL import Image

from eigenlens._arguments import is_count
from eigenlens._errors import DataError
from eigenlens._model.model import Model, input_paths
from eigenlens._output import PathLike, check_target, replacing
from eigenlens._text.advice import option
from eigenlens._text.wording import byte_size, printable
from eigenlens._views.scenes.build import make_scene
from eigenlens._views.scenes.shapes import Scene
from eigenlens.plots._animation_frame import Stage
from eigenlens.plots._helpers.style import settings

_RATE = 12
_MOST_FRAMES = 1200
_LEAST_HOLD = 1.5  # seconds at the end of each step

Shot = tuple[Image.Image, float]  # a picture, and the seconds that it stays


@dataclass(frozen=True, repr=False)
class Animation:
    """A scene that is not in a file yet. It plays in a notebook."""

    gif: bytes

    def __repr__(self) -> str:
        return f"<Animation of {byte_size(len(self.gif))}>"

    def _repr_html_(self) -> str:
        address = f"data:image/gif;base64,{base64.b64encode(self.gif).decode()}"
        return f'<img alt="An animated scene" style="max-width: 100%" src="{address}">'


@overload
def animate(
    model: Model,
    scene: str,
    path: None = None,
    *,
    columns: Any = None,
    frames: int = 72,
    thumbnails: PathLike | None = None,
) -> Animation: ...
@overload
def animate(
    model: Model,
    scene: str,
    path: PathLike,
    *,
    columns: Any = None,
    frames: int = 72,
    thumbnails: PathLike | None = None,
) -> Path: ...
def animate(
    model: Model,
    scene: str,
    path: PathLike | None = None,
    *,
    columns: Any = None,
    frames: int = 72,
    thumbnails: PathLike | None = None,
) -> Animation | Path:
    """Write a scene to a GIF or, where ffmpeg is installed, an MP4. Without a path, it plays in a notebook.

    Args:
        scene: "basis", "projection", "sweep", "covariance", "decorrelation", "stretch" or "groups".
        columns: The two columns to draw; by default a pair of like spread with a correlation near 0.7.
        frames: How many frames, at 12 a second. The last of each step stays until its caption can be read.
        thumbnails: For "groups", a folder of pictures named by row label.
    """
    inputs = input_paths(model)
    target = None if path is None else check_target(path, inputs, (".gif", ".mp4"))
    if not is_count(frames, 2) or frames > _MOST_FRAMES:
        raise DataError(f"{option('frames')} takes a count from 2 to {_MOST_FRAMES:,}, not {frames}.")
    video = target is not None and target.suffix.lower() == ".mp4"
    if video and not shutil.which("ffmpeg"):
        raise DataError("MP4 needs ffmpeg, which is not installed. Install it, or write a .gif.")
    shots = _shots(make_scene(model, scene, columns, None if thumbnails is None else Path(thumbnails)), frames)
    if target is None:
        with settings():
            _write_gif(shots, gif := io.BytesIO())
        return Animation(gif.getvalue())
    with replacing(target, inputs) as draft, settings():
        (_write_video if video else _write_gif)(shots, draft)
    return target


def _shots(scene: Scene, total: int) -> Iterator[Shot]:
    steps, stage = scene.script.steps, Stage(scene)
    for number, count in enumerate(_shares([step.pace for step in steps], total)):
        for at, frame in enumerate(steps[number].frames(count), 1):
            hold = max(steps[number].seconds_to_read - count / _RATE, _LEAST_HOLD) if at == count else 0.0
            yield stage.picture(number, frame), 1 / _RATE + hold


def _shares(paces: list[int], total: int) -> list[int]:
    """How many frames each step gets: one each as far as they go, with the last step first, and the rest by pace."""
    if total < len(paces):
        return np.bincount(np.linspace(len(paces) - 1, 0, total).round().astype(int), minlength=len(paces)).tolist()
    edges = np.round(np.cumsum([0, *paces]) / sum(paces) * (total - len(paces)))
    return (1 + np.diff(edges)).astype(int).tolist()


def _write_gif(shots: Iterator[Shot], path: Path | io.BytesIO) -> None:
    pictures, durations = [], []
    for picture, seconds in shots:
        pictures.append(picture.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE))
        durations.append(round(1000 * seconds))
    pictures[0].save(path, "GIF", save_all=True, append_images=pictures[1:], loop=0, duration=durations)


def _write_video(shots: Iterator[Shot], path: Path) -> None:
    source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "{}x{}".format(*Stage.PIXELS), "-r", str(_RATE), "-i", "-"]
    command = ["ffmpeg", "-v", "error", *source, "-pix_fmt", "yuv420p", "-f", "mp4", f"file:{path}"]
    with tempfile.TemporaryFile() as errors:
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=errors)
        with suppress(OSError), ffmpeg:  # the pipe breaks if it ends early, and its own message says why
            assert ffmpeg.stdin is not None
            for picture, seconds in shots:
                ffmpeg.stdin.writelines([picture.tobytes()] * round(seconds * _RATE))
        if ffmpeg.wait():
            errors.seek(0)
            raise DataError(
                f"ffmpeg could not write the video: {printable(errors.read().decode(errors='replace'))[-200:]}"
            )
