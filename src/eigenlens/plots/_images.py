"""Components and reconstructions of images, as pictures."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from eigenlens._core.backend import Array
from eigenlens._model.model import Model, state_of
from eigenlens._views.images import eigenimages as image_views
from eigenlens._views.images.field_maps import field_maps
from eigenlens.plots._field_maps import drawn_maps
from eigenlens.plots._helpers.figure import Drawing, describe
from eigenlens.plots._helpers.fonts import wrapped
from eigenlens.plots._helpers.style import size, styled

_MOST_EIGENIMAGES = 200
_ACROSS, _WIDEST_GALLERY = 8, 10
_PICTURE_WIDTH, _TITLE_HEIGHT = 0.82, 0.2  # inches


def _sheet(down: int, across: int, picture: Array, titles: int) -> tuple[Figure, Array]:
    tall = float(np.clip(picture.shape[0] / picture.shape[1], 0.4, 2))
    figure = Drawing(max(4.0, 0.95 * across), 1.0 + down * _PICTURE_WIDTH * tall + titles * _TITLE_HEIGHT)
    axes = figure.subplots(down, across, squeeze=False, subplot_kw={"xticks": [], "yticks": [], "frame_on": False})
    return figure, axes


@styled
def eigenimages(model: Model, *, n_components: int | None = None, bare: bool = False) -> Figure:
    """The mean image and the first kept components: 30, or up to 200 if asked. For a field, up to four as maps."""
    fit = state_of(model)
    most = None if n_components is None else min(fit.count(n_components, 1), _MOST_EIGENIMAGES)
    if fit.layout.field is not None:
        return drawn_maps(field_maps(model, most=most))
    view = image_views.eigenimages(model) if most is None else image_views.eigenimages(model, most)
    pictures = [view.mean, *view.components]
    across = min(len(pictures), _ACROSS)
    down = math.ceil(len(pictures) / across)
    figure, axes = _sheet(down, across, view.mean.picture, titles=down)
    for ax, shown in zip(axes.ravel(), pictures, strict=False):
        ax.imshow(shown.picture)
        ax.set_title(str(shown.title), fontsize=size(7), loc="center", pad=2)
    for ax in axes.ravel()[len(pictures) :]:
        ax.remove()
    return describe(figure, view.caption)


@styled
def gallery(
    model: Model,
    n_components: int | Sequence[int] | None = None,
    *,
    rows: Any = None,
    count: int | None = None,
    bare: bool = False,
) -> Figure:
    """Images above their reconstructions from one or more numbers of components.

    `rows` names the images by label. Otherwise `count` of them, by default 8, are taken at even steps.
    """
    view = image_views.gallery(model, n_components, rows, count)
    strips, total = [view.originals, *view.rebuilt], len(view.labels)
    bands = math.ceil(total / _WIDEST_GALLERY)
    across = math.ceil(total / bands)
    figure, axes = _sheet(bands * len(strips), across, view.originals.pictures[0], titles=bands - 1)
    for number, label in enumerate(view.labels):
        band, column = divmod(number, across)
        own = axes[band * len(strips) : (band + 1) * len(strips), column]
        title = own[0].set_title("", fontsize=size(7), loc="center", pad=2)
        title.set_text(wrapped(label, title, _PICTURE_WIDTH))
        for ax, strip in zip(own, strips, strict=True):
            ax.imshow(strip.pictures[number])
            ax.set_ylabel("" if column else str(strip.title))
    for ax in axes.ravel():
        if not ax.images:
            ax.remove()
    return describe(figure, view.caption)
