"""Components and reconstructions of images, as pictures."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import State
from eigenlens._text.wording import clipped, percent
from eigenlens.plots._shown import ShownRows, reconstructed, shares_remark, shown_rows
from eigenlens.plots._style import Drawing, describe, styled

_EIGENIMAGES, _ACROSS = 30, 8


def pixel_range(values: Array) -> tuple[float, float]:
    """Black and white for these pixels: 0 to 1 or 0 to 255 where they use that scale, and otherwise their own range."""
    low, high = float(values.min()), float(values.max())
    return (
        (0.0, 1.0)
        if low >= 0 and 0.25 < high <= 1
        else (0.0, 255.0)
        if low >= 0 and 64 < high <= 255
        else (min(low, 0.0), high or 1.0)
    )


def as_picture(state: State, row: Array, limits: tuple[float, float]) -> Array:
    """RGB from 0 to 1, clipped and not stretched."""
    assert state.recipe.image_shape is not None
    pixels = np.clip((row.reshape(state.recipe.image_shape) - limits[0]) / (limits[1] - limits[0]), 0, 1)
    if pixels.ndim == 3 and pixels.shape[2] > 4 and pixels.shape[0] in (1, 3):
        pixels = np.moveaxis(pixels, 0, 2)  # channels first
    if pixels.ndim == 3 and pixels.shape[2] in (3, 4):
        return pixels[..., :3]
    return np.repeat((pixels if pixels.ndim == 2 else pixels.mean(axis=2))[..., None], 3, axis=2)


def gallery_rows(rows: ShownRows) -> Array:
    return np.unique(np.linspace(0, len(rows.table) - 1, _ACROSS).round().astype(int))


def _image_state(model: Model) -> State:
    state = state_of(model)
    if state.recipe.image_shape is None:
        raise DataError("This figure is for images: a folder of pictures, or an array of three or four dimensions.")
    return state


def _sheet(down: int, across: int, picture: Array, titled: bool) -> tuple[Figure, Array]:
    tall = float(np.clip(picture.shape[0] / picture.shape[1], 0.4, 2))
    figure = Drawing(max(4.0, 0.95 * across), 1.0 + down * (0.82 * tall + 0.2 * titled))
    axes = figure.subplots(down, across, squeeze=False, subplot_kw={"xticks": [], "yticks": [], "frame_on": False})
    return figure, axes


@styled
def eigenimages(model: Model) -> Figure:
    """The mean image and the first 30 components."""
    state = _image_state(model)
    mean, count = state.fitted.scaling.centre, min(len(state.fitted.values), _EIGENIMAGES)
    pictures = [("mean", as_picture(state, mean, pixel_range(mean)))]
    for k, direction in enumerate(state.fitted.vectors[:, :count].T):
        reach = float(np.abs(direction).max())
        pictures.append((f"PC{k + 1}, {percent(state.shares[k])}", as_picture(state, direction, (-reach, reach))))
    across = min(len(pictures), _ACROSS)
    figure, axes = _sheet(-(-len(pictures) // across), across, pictures[0][1], titled=True)
    for ax, (title, picture) in zip(axes.ravel(), pictures, strict=False):
        ax.imshow(picture)
        ax.set_title(title, fontsize=7, loc="center", pad=2)
    for ax in axes.ravel()[len(pictures) :]:
        ax.remove()
    return describe(
        figure,
        "The mean and the components as images",
        "A component adds its light parts and subtracts its dark ones; mid-grey is zero.",
        shares_remark(state),
    )


@styled
def gallery(model: Model, n_components: int | Sequence[int] | None = None) -> Figure:
    """Some of the images above their reconstructions from one or more numbers of components."""
    state = _image_state(model)
    asked = (
        sorted({max(1, state.kept // 10), max(1, state.kept // 3), state.kept})
        if n_components is None
        else n_components
    )
    counts = [state.count(count, 1) for count in (asked if isinstance(asked, list | tuple | range) else [asked])]
    rows = shown_rows(state)
    chosen, limits, labels = gallery_rows(rows), pixel_range(rows.values), rows.labels
    originals = rows.values[chosen]
    strips = [("original", originals), *((f"k = {count}", reconstructed(state, originals, count)) for count in counts)]
    figure, axes = _sheet(len(strips), len(chosen), as_picture(state, originals[0], limits), titled=False)
    for line, (title, images) in zip(axes, strips, strict=True):
        line[0].set_ylabel(title)
        for ax, image in zip(line, images, strict=True):
            ax.imshow(as_picture(state, image, limits))
    for ax, row in zip(axes[0], chosen, strict=True):
        ax.set_title(clipped(labels[row][-15:], 15), fontsize=7, loc="center", pad=2)
    return describe(
        figure,
        "Originals above their reconstructions",
        f"k is the number of components. Shows {len(chosen)} of the {rows.n_rows:,} images.",
    )
