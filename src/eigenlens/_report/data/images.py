"""Images, packed for the page."""

from __future__ import annotations

import base64
import io
import math
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._report.data.miniatures import Miniatures

_LARGEST_SIDE = 128
# Up to so many pixel values are kept exactly. More would make the page too large, and become a JPEG.
_MOST_LOSSLESS = 600_000
_JPEG_QUALITY = 80
# Finer steps would not show, and would compress less well.
_BYTE_STEPS = 40


def picture_address(picture: Array, shrink: bool = True) -> str:
    """Of (height, width, 1 or 3) values from 0 to 1."""
    from PIL import Image

    pixels = np.round(255 * picture.clip(0, 1)).astype(np.uint8)
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    if shrink:
        image.thumbnail((_LARGEST_SIDE, _LARGEST_SIDE))
    kind = "png" if shrink or pixels.size <= _MOST_LOSSLESS else "jpeg"
    image.save(packed := io.BytesIO(), kind, quality=_JPEG_QUALITY)
    return f"data:image/{kind};base64,{base64.b64encode(packed.getvalue()).decode()}"


def packed_miniatures(view: Miniatures) -> dict[str, Any]:
    """The images on one sheet; and each component as signed bytes, with the step that one stands for."""
    count, height, width, channels = view.images.shape
    across = math.ceil(count**0.5)
    sheet = np.zeros((math.ceil(count / across) * across, height, width, channels))
    sheet[:count] = view.images
    sheet = sheet.reshape(-1, across, height, width, channels).swapaxes(1, 2).reshape(-1, across * width, channels)
    steps = np.abs(view.components).max(axis=(1, 2, 3)) / _BYTE_STEPS
    levels = np.round(view.components / np.where(steps > 0, steps, 1.0)[:, None, None, None]).astype(np.int8)
    return {
        "sheet": picture_address(sheet, shrink=False),
        "across": across,
        "shape": [height, width, channels],
        "mean": view.mean.ravel().round(4),
        "components": levels.tobytes(),
        "steps": steps,
    }
