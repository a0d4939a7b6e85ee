"""Choosing the points that get a picture."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.state import FittedState
from eigenlens._prepare.rows.match_labels import row_labels
from eigenlens._sources.formats.images import IMAGE_SUFFIXES, read_image
from eigenlens._table.column_names import loosely
from eigenlens._text.advice import option
from eigenlens._text.wording import printable, quoted, shown_label
from eigenlens._views.images.eigenimages import as_picture, pixel_range
from eigenlens._views.shared.sample_rows import ShownRows

_ACROSS = 15
_WIDTH_TO_HEIGHT = 1.1  # of the area that the points are drawn in
_SPACING = 1.25  # between centres, in widths of a picture
_FILE_PIXELS = (48, 48)


@dataclass(frozen=True)
class Thumbnail:
    row: int  # a position among the points
    picture: Array  # RGB: floats from 0 to 1, or bytes


def place_thumbnails(fit: FittedState, rows: ShownRows, points: Array, folder: Path | None) -> list[Thumbnail]:
    """The rows as images, or the pictures in `folder` that are named after them."""
    if folder is None:
        values = rows.values
        limits = pixel_range(values)
        placed = with_room(points, np.ones(len(points), bool))
        return [Thumbnail(row, as_picture(fit, values[row], limits)) for row in placed]
    files = _picture_files(folder, rows)
    placed = with_room(points, np.isin(np.arange(len(points)), list(files)))
    return [Thumbnail(row, _picture_in(files[row])) for row in placed]


def pictures_by_row(folder: Path, rows: ShownRows) -> dict[int, Array]:
    return {row: _picture_in(file) for row, file in _picture_files(folder, rows).items()}


def _picture_in(file: Path) -> Array:
    return read_image(file, True, _FILE_PIXELS).astype(np.uint8)


def with_room(points: Array, eligible: Array, enlarged: float = 1.0) -> list[int]:
    """As many of the eligible points as have room for a picture, the outermost first."""
    room = max(np.ptp(points[:, 0]), np.ptp(points[:, 1]) * _WIDTH_TO_HEIGHT) / _ACROSS * _SPACING * enlarged
    placed: list[int] = []
    for row in np.argsort(-np.linalg.norm(points, axis=1)):
        if eligible[row] and (not placed or np.abs(points[placed] - points[row]).max(axis=1).min() > room):
            placed.append(int(row))
    return placed


def _picture_files(folder: Path, rows: ShownRows) -> dict[int, Path]:
    if not folder.is_dir():
        raise DataError(f"{option('thumbnails')} takes a folder, and {printable(folder)} is not one.")
    by_name = {loosely(path.stem): path for path in sorted(folder.iterdir()) if path.suffix.lower() in IMAGE_SUFFIXES}
    names = [loosely(shown_label(label)) for label in row_labels(rows.table)]
    files = {row: by_name[name] for row, name in enumerate(names) if name in by_name}
    if not files:
        raise DataError(
            f"No picture in {printable(folder)} is named after a row, such as {quoted(rows.labels[0] + '.png')}."
        )
    return files
