"""Components and reconstructions of images, as pictures."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from eigenlens._core.backend import Array
from eigenlens._model.model import Model
from eigenlens._views import images as image_views
from eigenlens.plots._style import Drawing, describe, styled

_ACROSS = 8


def _sheet(down: int, across: int, picture: Array, titled: bool) -> tuple[Figure, Array]:
    tall = float(np.clip(picture.shape[0] / picture.shape[1], 0.4, 2))
    title_height = 0.2 if titled else 0.0
    figure = Drawing(max(4.0, 0.95 * across), 1.0 + down * (0.82 * tall + title_height))
    axes = figure.subplots(down, across, squeeze=False, subplot_kw={"xticks": [], "yticks": [], "frame_on": False})
    return figure, axes


@styled
def eigenimages(model: Model) -> Figure:
    """The mean image and the first 30 components."""
    view = image_views.eigenimages(model)
    pictures = [view.mean, *view.components]
    across = min(len(pictures), _ACROSS)
    figure, axes = _sheet(math.ceil(len(pictures) / across), across, view.mean.picture, titled=True)
    for ax, shown in zip(axes.ravel(), pictures, strict=False):
        ax.imshow(shown.picture)
        ax.set_title(str(shown.title), fontsize=7, loc="center", pad=2)
    for ax in axes.ravel()[len(pictures) :]:
        ax.remove()
    return describe(figure, view.caption)


@styled
def gallery(model: Model, n_components: int | Sequence[int] | None = None) -> Figure:
    """Some of the images above their reconstructions from one or more numbers of components."""
    view = image_views.gallery(model, n_components)
    strips = [view.originals, *view.rebuilt]
    figure, axes = _sheet(len(strips), len(view.labels), view.originals.pictures[0], titled=False)
    for line, strip in zip(axes, strips, strict=True):
        line[0].set_ylabel(str(strip.title))
        for ax, picture in zip(line, strip.pictures, strict=True):
            ax.imshow(picture)
    for ax, label in zip(axes[0], view.labels, strict=True):
        ax.set_title(label, fontsize=7, loc="center", pad=2)
    return describe(figure, view.caption)
