"""A table as a paper prints it. Word, the workbook and the page all show this."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import Label


@dataclass(frozen=True)
class PaperTable:
    name: str
    title: Message
    corner: Label
    labels: Sequence[Label]
    headings: Sequence[Label]
    values: Array  # (labels, headings); NaN is a blank
    decimals: Any  # of each value, as NumPy broadcasts it; None gives significant digits
    notes: Sequence[Message] = ()
    above: Sequence[Label] = ()  # over each heading, if they come in groups
    bold: Array | None = None
    p_values: Any = False  # marks them, likewise

    @property
    def spans(self) -> list[tuple[Label, int]]:
        """Each group of headings, and how many it has."""
        return [(label, len(list(own))) for label, own in groupby(self.above)]

    @property
    def whole_headings(self) -> list[Label]:
        """For a header of one row."""
        pairs = zip(self.above, self.headings, strict=False)
        return [Message("{name}: {quantity}", name=over, quantity=own) for over, own in pairs] or list(self.headings)

    def each(self, field: Any) -> Array:
        return np.broadcast_to(np.asarray(field, object), self.values.shape)

    @property
    def texts(self) -> list[list[str]]:
        worded: Callable[..., Array] = np.frompyfunc(_text, 3, 1)
        return worded(self.values, self.each(self.decimals), self.each(self.p_values)).tolist()

    def part(self, rows: slice | Array, columns: slice = slice(None)) -> PaperTable:
        return replace(
            self,
            labels=[self.labels[at] for at in np.arange(len(self.labels))[rows]],
            headings=self.headings[columns],
            above=self.above[columns],
            values=self.values[rows, columns],
            decimals=self.each(self.decimals)[rows, columns],
            p_values=self.each(self.p_values)[rows, columns],
            bold=None if self.bold is None else self.bold[rows, columns],
        )

    def cut(self, most_rows: int, most_columns: int) -> PaperTable:
        """With a note on what is left out."""
        (n_rows, n_columns), notes = self.values.shape, list(self.notes)
        if n_rows > most_rows:
            notes.append(Message("Shows the first {shown:count} of {total:count} rows.", shown=most_rows, total=n_rows))
        if n_columns > most_columns:
            template = "Shows the first {shown:count} of {total:count} columns."
            notes.append(Message(template, shown=most_columns, total=n_columns))
        return replace(self.part(slice(most_rows), slice(most_columns)), notes=notes)


def _text(value: float, decimals: int | None, is_p_value: bool) -> str:
    if math.isnan(value):
        return ""
    if is_p_value and value < 0.001:
        return "< 0.001"
    return (f"{value:z.4g}" if decimals is None else f"{value:z.{decimals}f}").replace("-", "−")
