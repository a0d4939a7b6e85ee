"""What all sources that are read from files share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from eigenlens._sources.files.stamps import Stamps
from eigenlens._sources.read_options import FOR_CELLS, ReadOptions
from eigenlens._sources.source import Source
from eigenlens._table.table import Table
from eigenlens._text.wording import printable

if TYPE_CHECKING:
    from eigenlens._sources.grid.layout.find_table import Layout
    from eigenlens._sources.grid.layout.skip_rows import RowSkipper


class FileSource(Source):
    _first_opened: Source | None = None

    def __init__(self, path: Path, options: ReadOptions, origin: str | None = None) -> None:
        self.path, self.paths, self.options = path.absolute(), (path.absolute(),), options
        self.origin = origin or printable(path.name)
        self._stamps = Stamps()

    def batches(self) -> Iterator[Table]:
        raise NotImplementedError

    def tables(self) -> Iterator[Table]:
        return self._guarded(self.batches())

    def _guarded(self, batches: Iterator[Table]) -> Iterator[Table]:
        while True:
            with self._stamps.unchanged(self.paths):
                table = next(batches, None)
            if table is None:
                return
            yield table

    def verify(self) -> None:
        self._stamps.verify(self.paths)

    def reopened(self, options: ReadOptions) -> Self:
        source = type(self)(self.path, options, self.origin)
        source.opened_from = self.opened_from
        source._first_opened = self  # the copy of an open file lasts only as long as that source
        return source


class GridSource(FileSource):
    """A text file or a sheet, whose rows have line numbers and whose cells are as people typed them."""

    has_lines, takes = True, FOR_CELLS | {"header_row", "skip_rows", "sections"}

    @cached_property
    def skipper(self) -> RowSkipper:
        from eigenlens._sources.grid.layout.skip_rows import RowSkipper

        return RowSkipper(self.options.skip_rows, self.origin)

    def cells(self, most: int) -> tuple[list[list[str]], list[int], bool]:
        """The first rows as they were typed, until there are `most` cells; their lines; and whether they are all."""
        raise NotImplementedError

    @property
    def layout(self) -> Layout:
        raise NotImplementedError

    @property
    def options_to_save(self) -> ReadOptions:
        return replace(self.options, skip_rows=self.skipper.applied, label_columns=None)

    def keeping_typed(self, names: frozenset[str]) -> Self:
        return self.reopened(replace(self.options, label_columns=names))
