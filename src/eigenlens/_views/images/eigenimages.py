"""Components and reconstructions of images, as pictures."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._arguments import check_count
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model, rows_of, state_of
from eigenlens._model.state import FittedState
from eigenlens._prepare.steps.rows.filter import labelled_as
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.wording import as_list, short_labels
from eigenlens._views.shared.captions import Caption, captioned
from eigenlens._views.shared.sample_rows import ShownRows, shown_rows
from eigenlens._views.shared.terms import component_name, first_components_remark, shares_remark
from eigenlens._views.shared.units import steps_remark, values_name

_EIGENIMAGES = 30
_GALLERY_IMAGES, _MOST_GALLERY_IMAGES = 8, 100
_LABEL_LENGTH = 15
# The usual values of white, each with the brightness that some pixel must pass to be on that scale.
_USUAL_WHITES = ((1.0, 0.25), (255.0, 64))
_GREY, _RGB, _RGBA = 1, 3, 4  # counts of channels


@dataclass(frozen=True)
class TitledPicture:
    title: Message
    picture: Array  # (height, width, 3), from 0 to 1


@dataclass(frozen=True)
class Eigenimages:
    mean: TitledPicture
    components: list[TitledPicture]
    caption: Caption


@dataclass(frozen=True)
class Strip:
    title: Message
    pictures: list[Array]


@dataclass(frozen=True)
class Gallery:
    originals: Strip
    rebuilt: list[Strip]  # one for each count of components
    labels: list[str]
    caption: Caption


def pixel_range(values: Array) -> tuple[float, float]:
    """Black and white for these pixels: 0 to 1 or 0 to 255 where they use that scale, and otherwise their own range."""
    low, high = float(values.min()), float(values.max())
    for white, bright in _USUAL_WHITES:
        if low >= 0 and bright < high <= white:
            return 0.0, white
    return min(low, 0.0), high or 1.0


def as_pixels(fit: FittedState, rows: Array) -> Array:
    """(rows, height, width, 1 or 3)"""
    pixels = np.nan_to_num(fit.layout.fold(rows))
    if pixels.ndim == 3:
        return pixels[..., None]
    if pixels.shape[3] > _RGBA and pixels.shape[1] in (_GREY, _RGB):
        pixels = np.moveaxis(pixels, 1, 3)  # channels first
    return pixels[..., :_RGB] if pixels.shape[3] in (_RGB, _RGBA) else pixels.mean(axis=3, keepdims=True)


def as_picture(fit: FittedState, row: Array, limits: tuple[float, float]) -> Array:
    """RGB from 0 to 1, clipped and not stretched."""
    black, white = limits
    pixels = np.clip((as_pixels(fit, row[None])[0] - black) / (white - black), 0, 1)
    return np.repeat(pixels, _RGB // pixels.shape[2], axis=2)


def eigenimages(model: Model, most: int = _EIGENIMAGES) -> Eigenimages:
    fit = _image_state(model)
    mean, components = fit.scaling.centre, []
    for k, direction in enumerate(fit.directions[:, :most].T):
        reach = float(np.abs(direction).max())
        title = Message("{name}, {share:percent}", name=component_name(k), share=fit.shares[k])
        components.append(TitledPicture(title, as_picture(fit, direction, (-reach, reach))))
    caption = captioned(
        Message("The mean and the components as images"),
        Message("A component adds its light parts and subtracts its dark ones; mid-grey is zero."),
        shares_remark(fit),
        first_components_remark(len(components), fit.kept),
    )
    return Eigenimages(
        TitledPicture(
            Message("mean" if fit.request.center else "not centred"), as_picture(fit, mean, pixel_range(mean))
        ),
        components,
        caption,
    )


def gallery(
    model: Model, n_components: int | Sequence[int] | None = None, rows: Any = None, count: int | None = None
) -> Gallery:
    fit = _image_state(model)
    counts, shown = _gallery_counts(fit, n_components), _gallery_rows(model, rows, count)
    originals, limits = shown.values, pixel_range(shown_rows(model).values)

    def strip(title: Message, images: Array) -> Strip:
        return Strip(title, [as_picture(fit, image, limits) for image in images])

    cut = Message("Shows {shown} of the {total:count} images.", shown=len(originals), total=shown.n_rows)
    return Gallery(
        originals=strip(values_name(fit), originals),
        rebuilt=[strip(Message("k = {count}", count=k), fit.projection(k).reconstruct(originals)) for k in counts],
        labels=short_labels(shown.labels, _LABEL_LENGTH),
        caption=captioned(
            Message("Images above their reconstructions"),
            Message("k is the number of components."),
            steps_remark(fit),
            Message("The top row includes estimated pixels.") if shown.estimated.any() else None,
            cut if shown.sampled else None,
        ),
    )


def _gallery_rows(model: Model, labels: Any, count: int | None) -> ShownRows:
    """Those named, or so many at even steps."""
    if labels is not None and count is not None:
        raise DataError(f"Give either {option('rows')} or {option('count')}, not both.")
    pool = shown_rows(model)
    if labels is None:
        check_count(count := _GALLERY_IMAGES if count is None else count, "count", 1)
        steps = np.linspace(0, len(pool.table) - 1, min(count, len(pool.table)))
        table = pool.table.take(steps.round().astype(int))
    else:
        table = labelled_as(rows_of(model), as_list(labels), "rows")
    if not 0 < len(table) <= _MOST_GALLERY_IMAGES:
        raise DataError(f"A gallery shows from 1 to {_MOST_GALLERY_IMAGES} images, not {len(table):,}.")
    return ShownRows(table, pool.n_rows, np.zeros(len(table), bool))


def _gallery_counts(fit: FittedState, asked: int | Sequence[int] | None) -> list[int]:
    """By default a tenth, a third and all of the kept components."""
    if asked is None:
        return sorted({max(1, fit.kept // 10), max(1, fit.kept // 3), fit.kept})
    return [fit.count(count, 1) for count in (asked if isinstance(asked, list | tuple | range) else [asked])]


def _image_state(model: Model) -> FittedState:
    fit = state_of(model)
    if not fit.layout.is_picture:
        raise DataError(
            "This figure is for images: a folder of pictures, or a plain array of three or four dimensions."
        )
    return fit
