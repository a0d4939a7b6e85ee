"""Bringing a result's notes to its user: under its table in a notebook, and as a warning if they change its numbers."""

from __future__ import annotations

import warnings
import weakref
from collections.abc import Iterable
from functools import partial
from html import escape
from typing import Any, TypeVar

from eigenlens._text.notes import Note

Labelled = TypeVar("Labelled")

# Of new rows. The other notes say how a file was laid out, or repeat what was asked for.
_BEARING_ON_RESULTS = {
    "imputed", "dropped_rows", "undefined_rows", "unseen_categories", "absent_constants", "unlike_size",
    "percent_cells", "time_zone", "dates_as_text", "date_order", "long_steps", "transposed", "total_row", "thousands",
    "revised_rows", "uncalculated", "above_limit", "second_table", "short_rows",
}  # fmt: skip


def with_notes(result: Labelled, notes: Iterable[object]) -> Labelled:
    """For a frame or a series, which stays of pandas's own type."""
    frame: Any = result
    frame.attrs["notes"] = list(map(str, notes))
    if frame.attrs["notes"]:
        vars(frame)["_repr_html_"] = partial(_table_and_notes, weakref.ref(frame))
    return result


def _table_and_notes(reference: weakref.ref[Any]) -> str | None:
    result: Any = reference()
    frame = result.to_frame() if result.ndim == 1 else result
    if (table := type(frame)._repr_html_(frame)) is None:
        return None
    items = "".join(f"<li>{escape(str(note))}</li>" for note in result.attrs.get("notes", ()))
    return f'{table}<ul class="tex2jax_ignore mathjax_ignore" style="max-width: 60em; font-size: 0.9em">{items}</ul>'


def warn_of(notes: Iterable[Note], new_rows: bool, stacklevel: int) -> None:
    """What was done to the fitted rows is in the Model's notes already."""
    for note in notes:
        if note.code == "prepared_units" or (new_rows and (note.fix or note.code in _BEARING_ON_RESULTS)):
            warnings.warn(str(note), stacklevel=stacklevel + 1)
