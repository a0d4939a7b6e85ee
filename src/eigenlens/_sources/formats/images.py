"""Image files as rows of pixels, all brought to one form: 8-bit range, grey or RGB, upright, on white."""

from __future__ import annotations

import math
import warnings
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._memory import require_memory
from eigenlens._sources.files.globs import from_common_folder
from eigenlens._sources.files.stamps import Stamps
from eigenlens._sources.read_options import ReadOptions, ResizeBy
from eigenlens._sources.source import Source, progress
from eigenlens._table.row_places import RowPlaces
from eigenlens._table.table import Array, Table
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note
from eigenlens._text.wording import printable

IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm", ".ppm", ".pbm"})
MOST_PIXELS = 100_000_000
_ORIENTATION, _BITS_PER_SAMPLE, _ON_ITS_SIDE = 0x0112, 0x0102, (5, 6, 7, 8)
_DEEP_MODES = ("I", "I;16", "I;16L", "I;16B", "I;16N", "F")


class ImageFiles(Source):
    kind, takes = "array", frozenset(["resize", "multiply"])

    def __init__(
        self, files: Sequence[Path], strays: Sequence[Path], options: ReadOptions, colour: bool | None = None
    ) -> None:
        self.paths, self.options, self._strays = tuple(path.absolute() for path in files), options, strays
        self._relative = from_common_folder(self.paths)
        self._folder = "".join(self.paths[0].parts[1 : -len(self._relative[0].parts)][-1:])
        self._colour, self._stamps = colour, Stamps()

    def in_form(self, colour: bool) -> ImageFiles:
        """The same files in colour or in grey, whatever they hold, to match a fitted model."""
        return ImageFiles(self.paths, self._strays, self.options, colour)

    def reopened(self, options: ReadOptions) -> ImageFiles:
        return ImageFiles(self.paths, self._strays, options, self._colour)

    def verify(self) -> None:
        self._stamps.verify(self.paths)

    @cached_property
    def _form(self) -> tuple[tuple[int, ...], Any, list[Note]]:
        """Shape, dtype and notes, from the files' headers alone."""
        sizes: dict[tuple[int, int], Path] = {}
        modes, colour, paged, cut = set(), False, [], []
        for path in self.paths:
            with _opened(path) as image:
                if _loses_bits(image):
                    cut.append(path.name)
                if getattr(image, "is_animated", False) and image.format != "MPO":
                    paged.append(path.name)
                # Pillow gives a TIFF's size upright already.
                turned = image.format != "TIFF" and image.getexif().get(_ORIENTATION, 1) in _ON_ITS_SIDE
                sizes.setdefault(image.size[::-1] if turned else image.size, path)
                modes.add(image.mode)
                colour = colour or _has_colour(image)
        if len(sizes) > 1 and not self.options.resize:
            (one, first), (other, second) = list(sizes.items())[:2]
            raise DataError(
                f"The images differ in size: {printable(first.name)} is {one[0]}x{one[1]} and "
                f"{printable(second.name)} is {other[0]}x{other[1]}.\nBring them to one size. Add :crop or :pad to"
                " it, to keep their proportions.",
                options={"resize": f"{one[0]}x{one[1]}"},
            )
        width, height = self.options.resize or next(iter(sizes))
        colour = colour if self._colour is None else self._colour
        notes = []
        if self._strays:
            template = "Skipped {names:# file|# files} that cannot be images: {names:short list}."
            notes.append(Note("stray_files", template, names=[path.name for path in self._strays]))
        if modes - {"RGB" if colour else "L"}:
            template = "The images were brought to {form} on a scale of 0 to 255, with transparency as white."
            notes.append(Note("image_form", template, form=Message("RGB") if colour else Message("grey")))
        if paged:
            template = "{names:short list} {names:has|have} several pages or frames, and only the first was read."
            notes.append(Note("image_pages", template, names=paged))
        if cut:
            template = (
                "{names:short list} {names:has|have} 16-bit channels, of which only the top 8 bits were read. An .npy"
                " stack keeps them all."
            )
            notes.append(Note("image_depth", template, names=cut))
        dtype = np.float32 if modes & set(_DEEP_MODES) else np.uint8
        return (height, width, 3) if colour else (height, width), dtype, notes

    @property
    def image_shape(self) -> tuple[int, ...]:  # type: ignore[override]
        return self._form[0]

    @property
    def size(self) -> int:
        return len(self.paths) * math.prod(self.image_shape) * np.dtype(self._form[1]).itemsize

    def streams(self, memory: int) -> bool:
        return self.size > memory // 2

    def load(self, memory: int, why: str) -> Table:
        require_memory(self.size, memory, why, f"shrink the images with {option('resize')}")
        return self._read(0, len(self.paths))

    def tables(self) -> Iterator[Table]:
        step = max(1, (1 << 22) // math.prod(self.image_shape))
        return (self._read(start, start + step) for start in range(0, len(self.paths), step))

    def _read(self, start: int, stop: int) -> Table:
        import pandas as pd

        shape, dtype, notes = self._form
        paths = self.paths[start:stop]
        values = np.empty((len(paths), math.prod(shape)), dtype)
        for row, path in enumerate(paths):
            with self._stamps.unchanged([path]):
                values[row] = read_image(path, len(shape) == 3, (shape[1], shape[0]), self.options.resize_by).ravel()
            progress.get()(self._folder, (start + row + 1) / len(self.paths))
        relative = self._relative[start:stop]
        grouped = any(len(path.parts) > 1 for path in self._relative)
        others: dict[Hashable, Array] = (
            {"folder": np.array([path.parent.as_posix() for path in relative], dtype=object)} if grouped else {}
        )
        labels = pd.Index([path.as_posix() for path in relative], name="file")
        origin = printable(self._folder)
        return Table(
            values,
            range(values.shape[1]),
            RowPlaces((origin,), lines=start + 1),
            others,
            row_names=labels,
            notes=tuple(notes),
        )


def read_image(path: Path, colour: bool, size: tuple[int, int] | None = None, by: ResizeBy | None = None) -> Array:
    from PIL import Image, ImageOps

    with _opened(path) as opened:
        image = ImageOps.exif_transpose(opened)
        deep = image.mode in _DEEP_MODES
        if deep:
            # Pillow's own conversion would clip 16-bit values at 255.
            image = Image.fromarray(np.asarray(image, dtype=np.float32) / (1 if image.mode == "F" else 257))
        else:
            if image.has_transparency_data:
                image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
            image = image.convert("RGB" if colour else "L")
        pixels = np.asarray(image if size in (None, image.size) else _resized(image, size or image.size, by))
    return np.repeat(pixels[..., None], 3, axis=2) if deep and colour else pixels


def _resized(image: Any, size: tuple[int, int], by: ResizeBy | None) -> Any:
    from PIL import Image, ImageOps

    if by == "crop":
        return ImageOps.fit(image, size, Image.Resampling.LANCZOS)
    if by != "pad":
        return image.resize(size, Image.Resampling.LANCZOS)
    # ImageOps.pad fails on an image so thin that it would be under one pixel across.
    factor = min(size[0] / image.width, size[1] / image.height)
    width, height = (max(round(side * factor), 1) for side in image.size)
    canvas = Image.new(image.mode, size, "white")
    canvas.paste(
        image.resize((width, height), Image.Resampling.LANCZOS), ((size[0] - width) // 2, (size[1] - height) // 2)
    )
    return canvas


def _loses_bits(image: Any) -> bool:
    """Pillow keeps 16 bits only for plain grey."""
    if image.mode in _DEEP_MODES:
        return False
    if image.format == "TIFF":
        return max(image.tag_v2.get(_BITS_PER_SAMPLE, (1,))) > 8
    if image.format == "PPM":
        return any(isinstance(tile[3], tuple) and tile[3][-1] > 255 for tile in image.tile)
    return image.format == "PNG" and any(";16" in str(tile[3]) for tile in image.tile)


def _has_colour(image: Any) -> bool:
    if image.mode in ("P", "PA"):
        pixels = np.asarray(image.convert("RGBA"))
        return bool((pixels[..., :2] != pixels[..., 1:3]).any())
    return image.mode not in ("1", "L", "LA", "La", *_DEEP_MODES)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from PIL import Image, UnidentifiedImageError

    too_large = DataError(f"{printable(path.name)} has more pixels than the limit of {MOST_PIXELS:,}.")
    try:
        # Given a name, Pillow maps the file, and then scrambles a TIFF that lies on its side.
        with path.open("rb") as file:
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                image = Image.open(file)
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            yield image
    except DataError:
        raise
    except UnidentifiedImageError:
        raise DataError(f"{printable(path.name)} cannot be read as an image.\nMend or remove the file.") from None
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError) as error:
        raise DataError(
            f"{printable(path.name)} cannot be read as an image: {printable(error)}.\nMend or remove the file."
        ) from None
