"""Turning the cells of numeric columns into numbers, with the decimal mark that the table's own cells prove."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from eigenlens._sources.source import ReadOptions
from eigenlens._sources.table import Array
from eigenlens._sources.text.cells import Readings, is_quantity, missing_numbers, shown
from eigenlens._text.notes import Note
from eigenlens._text.wording import agreeing, clipped, quoted


def numeric_columns(readings: Readings, cell: Callable[[int, int], str]) -> Array:
    """Which columns hold measurements: those whose filled cells are at least half numbers, or numbers with units."""
    numbers, texts = readings.number.sum(axis=0), readings.text.sum(axis=0)
    numeric = numbers >= texts
    for column in np.flatnonzero(~numeric).tolist():
        sample = [cell(row, column) for row in np.flatnonzero(readings.text[:, column])[:200]]
        quantities = [text for text in sample if is_quantity(text)]
        # "1 Mo" and "2 Yr" in the first column name the rows, and a few doses name groups.
        varied = len(set(quantities)) > max(len(quantities) // 4, 2) or numbers[column] > 0
        numeric[column] = column > 0 and varied and 2 * len(quantities) > len(sample)
    return numeric


@dataclass
class NumberReader:
    """Remembers, from one batch of rows to the next, which decimal mark each column has shown."""

    origin: str
    names: Sequence[Hashable]
    options: ReadOptions
    # What `1,234` and `1.234` mean when nothing else in the table says; None where either is likely.
    customary: dict[str, str | None] = field(default_factory=lambda: {",": None, ".": "."})

    def __post_init__(self) -> None:
        self._votes = np.zeros((2, len(self.names)), np.int64)  # cells that only a point, or only a comma, can read
        self._missing = missing_numbers(self.options.missing_values)

    @property
    def plain_mark(self) -> str | None:
        """The mark that every column is known to use, so that a faster parser may take over."""
        if self.options.decimal:
            return self.options.decimal
        point, comma = self._votes[0].any(), self._votes[1].any()
        if point and comma:
            return None
        return "," if comma else "." if point or self.customary["."] else None

    def without_missing(self, values: Array) -> Array:
        return np.where(np.isin(values, self._missing), np.nan, values) if self._missing else values

    def read(
        self, readings: Readings, cell: Callable[[int, int], str], lines: Array
    ) -> tuple[Array, dict[Hashable, str], list[Note]]:
        """The numbers, what is wrong with any column, and the guesses made."""
        by_point, by_comma = ~np.isnan(readings.point), ~np.isnan(readings.comma)
        self._votes += [(by_point & ~by_comma).sum(axis=0), (by_comma & ~by_point).sum(axis=0)]
        faults: dict[Hashable, str] = {}
        notes: list[Note] = []

        def place(row: int, column: int) -> str:
            return (
                f"{self.origin}, row {lines[row]}, column {quoted(self.names[column])}:"
                f" {quoted(shown(cell(row, column)))}"
            )

        if self.options.decimal:
            commas = np.full(len(self.names), self.options.decimal == ",")
        else:
            point, comma = self._votes[0].any(), self._votes[1].any()
            silent = ~self._votes.any(axis=0)
            commas = np.where(silent, comma and not point, self._votes[1] > self._votes[0])
            two_ways = by_point & by_comma & (readings.point != readings.comma)
            for column in np.flatnonzero(silent & two_ways.any(axis=0)).tolist() if point == comma else ():
                row = int(two_ways[:, column].argmax())
                mark = "," if "," in cell(row, column) else "."
                either = f"{readings.point[row, column]:g} or {readings.comma[row, column]:g}"
                if self.customary[mark] is None:
                    faults[self.names[column]] = (
                        f"{place(row, column)} could be {either}, and no other cell says which.\n"
                        'Pass --decimal "." or --decimal ",".'
                    )
                elif mark == "," and not notes:
                    notes.append(
                        Note(
                            "thousands",
                            "{origin}, row {line}, column {name:quoted}: {cell:quoted} could be {by_point:g} or"
                            ' {by_comma:g}. The first was taken; --decimal "," takes the other.',
                            origin=self.origin,
                            line=lines[row],
                            name=self.names[column],
                            cell=shown(cell(row, column)),
                            by_point=readings.point[row, column],
                            by_comma=readings.comma[row, column],
                        )
                    )
            if commas.any():
                notes.append(Note("decimal_comma", "Numbers were read with decimal commas; --decimal overrides that."))

        values = np.where(commas, readings.comma, readings.point)
        bad = np.isnan(values) & ~readings.gap
        for column in np.flatnonzero(bad.any(axis=0)).tolist():
            row, name = int(bad[:, column].argmax()), self.names[column]
            good = int((~np.isnan(values[:, column])).sum())
            if readings.number[row, column]:
                mark = "comma" if commas[column] else "point"
                cause = f"is not a number with a decimal {mark}.\nCorrect the cell, or pass --decimal or"
            else:
                others = f", though {good:,} other {agreeing(good, 'cell is', 'cells are')}" if good else ""
                cause = (
                    f"is not a number{others}.\nCorrect the cell, or pass --missing-values"
                    f" {quoted(shown(cell(row, column)))} or"
                )
            flag_value = clipped(name) if str(name).isidentifier() else quoted(name)
            faults[name] = f"{place(row, column)} {cause} --exclude {flag_value}."
        return self.without_missing(values), faults, notes
