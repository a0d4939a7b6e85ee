"""A source that is read once, for fitting again and again with other options."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from eigenlens._sources.read_options import ReadOptions
from eigenlens._sources.source import Source
from eigenlens._table.column_names import loosely
from eigenlens._table.table import Table

_LARGEST = 400_000_000
_SAME = (
    "kind",
    "options",
    "takes",
    "paths",
    "opened_from",
    "image_shape",
    "returns_arrays",
    "annotated",
    "has_lines",
    "field",
)


def held(source: Source, memory: int) -> Source:
    """As it is if it is large, or in memory already."""
    small = source.resident is None and source.size <= min(_LARGEST, memory // 8)
    return Held(source, memory) if small else source


class Held(Source):
    def __init__(self, source: Source, memory: int) -> None:
        self.source, self._memory = source, memory
        self._typed: dict[frozenset[str], Source] = {}
        vars(self).update({name: getattr(source, name) for name in _SAME})

    @cached_property
    def resident(self) -> Table:
        return self.source.load(self._memory, f"Loading {self.paths[0].name}")

    @property
    def size(self) -> int:
        return self.source.size

    @property
    def options_to_save(self) -> ReadOptions:
        return self.source.options_to_save

    def tables(self) -> Iterator[Table]:
        yield self.resident

    def verify(self) -> None:
        self.source.verify()

    def keeping_typed(self, names: frozenset[str]) -> Source:
        """Only a column of numbers has to be read again for that."""
        if not (numeric := names.intersection(map(loosely, self.source.head.names))):
            return self
        if numeric not in self._typed:
            self._typed = {numeric: Held(self.source.keeping_typed(numeric), self._memory)}
        return self._typed[numeric]

    def reopened(self, options: ReadOptions) -> Source:
        return self.source.reopened(options)
