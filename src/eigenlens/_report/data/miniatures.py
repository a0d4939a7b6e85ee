"""Images and their components, made small enough for a page to hold them all.

Shrinking by averages is linear, so the small reconstruction is the small mean plus scores times small components.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._report.data.explorer import Explorer
from eigenlens._text.messages import Message
from eigenlens._views.images.eigenimages import as_pixels, pixel_range

# How many pixel values the page may hold of the images, and of the components.
_IMAGE_VALUES, _COMPONENT_VALUES = 3_000_000, 700_000
_LONGEST_SIDE = 96


@dataclass(frozen=True)
class Miniatures:
    """Each is (height, width, 1 or 3), in units where black is 0 and white is 1."""

    images: Array
    mean: Array
    components: Array
    remark: Message | None


def miniatures(view: Explorer) -> Miniatures:
    fit, values = view.fit, view.rows.values
    black, white = pixel_range(values)
    shape = as_pixels(fit, values[:1]).shape[1:]
    room = min(_IMAGE_VALUES / len(values), _COMPONENT_VALUES / view.count)
    factor = math.ceil(max((math.prod(shape) / room) ** 0.5, max(shape[:2]) / _LONGEST_SIDE))

    def small(rows: Array) -> Array:
        return _averaged(as_pixels(fit, rows), factor) / (white - black)

    mean = small(fit.scaling.centre[None] - black)[0]
    remark = (
        Message("The pictures are shrunk to {size:dimensions} pixels.", size=mean.shape[:2]) if factor > 1 else None
    )
    return Miniatures(small(values - black), mean, small(view.projection.backward), remark)


def _averaged(pictures: Array, factor: int) -> Array:
    """Over squares of `factor` pixels a side."""
    for axis in (1, 2) if factor > 1 else ():
        starts = np.arange(0, pictures.shape[axis], factor)
        sizes = np.diff(starts, append=pictures.shape[axis]).reshape(-1, *[1] * (3 - axis))
        pictures = np.add.reduceat(pictures, starts, axis) / sizes
    return pictures
