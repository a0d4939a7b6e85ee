"""Files that each hold one spectrum, as instruments write them: a column of wavelengths beside one of values."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from eigenlens._errors import DataError
from eigenlens._table.row_places import RowPlaces
from eigenlens._table.table import Table, runs_one_way
from eigenlens._text.notes import Note

_FEWEST_POINTS = 20


def are_spectra(first: Table, second: Table) -> bool:
    """Judged by the start of two files. Their first columns must be the same axis."""
    if not all(map(_is_spectrum, (first, second))):
        return False
    return np.array_equal(first.values[:_FEWEST_POINTS, 0], second.values[:_FEWEST_POINTS, 0])


def as_rows(tables: Sequence[Table]) -> Table:
    """Each is labelled by its file."""
    first = tables[0]
    for table in tables:
        for fault in table.findings.faults.values():
            raise fault.error()
        if not _is_spectrum(table) or not np.array_equal(table.values[:, 0], first.values[:, 0]):
            raise DataError(
                f"{table.origin} does not have the wavelengths of {first.origin}, so they cannot share a table.\n"
                "Leave it out, or export it on the same axis."
            )
    names = [f"{place:.15g}" for place in first.values[:, 0]]
    files = np.array([PurePath(table.origin).with_suffix("").as_posix() for table in tables], object)
    template = "Each of the {files:count} files became a row, with its first column as the names of the columns."
    notes = (
        *dict.fromkeys(note for table in tables for note in table.notes),
        Note("file_rows", template, files=len(files)),
    )
    values = np.array([table.values[:, 1] for table in tables])
    return Table(
        values, names, RowPlaces(("The set of files",), lines=1), {"file": files}, ["file", *names], notes=notes
    )


def _is_spectrum(table: Table) -> bool:
    two_numbers = len(table.names) == 2 and not table.others and not table.positional
    return two_numbers and len(table) >= _FEWEST_POINTS and runs_one_way(table.values[:, 0])
