"""What a user can say about how a file is read."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from eigenlens._options import OF_READ
from eigenlens._table.column_names import loosely
from eigenlens._table.field import Field
from eigenlens._table.habits import Habits
from eigenlens._table.table import Table

BelowLimit = Literal["half", "limit", "zero"]
ResizeBy = Literal["stretch", "crop", "pad"]
Scale = tuple[str, ...]  # words from the lowest

_PART_OF = {"resize_by": "resize", "column_scales": "levels", "habits": "decimal", "like": "dim"}
# The options that any table of cells takes.
FOR_CELLS = frozenset(
    ["decimal", "missing_values", "levels", "below_limit", "strip_suffixes", "date_format", "multiply"]
)
FOR_ARRAYS = frozenset(["missing_values", "column_names", "multiply"])
FOR_FIELDS = frozenset(["missing_values", "dim", "multiply"])


class Skip(NamedTuple):
    """A run of lines to ignore."""

    first: int
    last: int | None  # None for the end of the file
    # A model keeps this of the first row that it skipped. In another file the same lines may hold good data.
    checksum: int | None = None


@dataclass(frozen=True)
class ReadOptions:
    """Overrides of what would be guessed about a file."""

    sheet: str | int | None = None
    variable: str | None = None
    dim: str | None = None
    sections: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | tuple[int, ...] | None = None
    skip_rows: tuple[Skip, ...] = ()
    missing_values: tuple[str, ...] = ()
    levels: tuple[Scale, ...] | None = None
    column_scales: tuple[tuple[str, Scale], ...] | None = (
        None  # which of them the fitted rows showed each column to have
    )
    below_limit: BelowLimit | None = None
    strip_suffixes: bool | None = None
    date_format: str | None = None
    resize: tuple[int, int] | None = None  # (width, height)
    resize_by: ResizeBy | None = None  # for an image of another shape; it is stretched by default
    column_names: tuple[Hashable, ...] | None = None  # for an array
    multiply: float | None = None  # the analysed columns
    habits: Habits | None = None  # of the fitted table, if this one is new
    like: Field | None = None  # the fitted field, if this one is new. Not saved.
    keeps_summaries: bool | None = None  # rows of totals and means are left for the caller to judge. Not saved.
    # Columns that will serve as labels, whose cells must be kept as typed even if they are numbers. Not saved.
    label_columns: frozenset[str] | None = field(default=None, compare=False)

    def over(self, earlier: ReadOptions) -> ReadOptions:
        """These options, with the earlier ones wherever these say nothing. The gaps and skipped rows of both count."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        for name in ("missing_values", "skip_rows"):
            given[name] = tuple(dict.fromkeys(getattr(self, name) + getattr(earlier, name)))
        if self.levels is not None:
            given["column_scales"] = self.column_scales
        return replace(earlier, **given)

    def knowing_scales(self, table: Table) -> ReadOptions:
        scales = tuple((loosely(name), scale) for name, scale in table.findings.scales.items())
        return replace(self, column_scales=scales) if scales else self

    def only(self, taken: Collection[str]) -> ReadOptions:
        """Without the options that another kind of data does not take."""
        return ReadOptions(**{name: value for name, value in vars(self).items() if _PART_OF.get(name, name) in taken})

    def as_options(self) -> dict[str, Any]:
        """As `read` takes them."""
        given = {name: value for name in OF_READ if (value := getattr(self, name)) not in (None, ())}
        spelled = {
            "skip_rows": [first if first == last else f"{first}-{last or ''}" for first, last, _ in self.skip_rows],
            "levels": list(map(list, self.levels or ())),
            "resize": "x".join(map(str, self.resize or ())) + (f":{self.resize_by}" if self.resize_by else ""),
        }
        return {
            name: spelled.get(name, list(value) if isinstance(value, tuple) else value) for name, value in given.items()
        }
