"""Words that stand for 1, 2, 3, such as the answers to a survey."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from eigenlens._sources.grid.cells.classify import Readings, Row, read_cells, shown
from eigenlens._sources.read_options import ReadOptions, Scale
from eigenlens._table.column_names import loosely


def guess_scales(rows: Sequence[Row], levels: Sequence[Scale] | None) -> dict[int, Scale]:
    """For each column that holds any of the words, the scale that has most of its cells."""
    if not levels:
        return {}
    # A level such as "0" beside "1-2" must not claim every column of numbers.
    words = [[_key(word) for word, text in zip(scale, read_cells(scale).text, strict=True) if text] for scale in levels]
    chosen: dict[int, Scale] = {}
    for column, cells in enumerate(zip(*rows, strict=True)):
        uses = Counter(map(_key, cells))
        hits = [sum(uses[word] for word in own) for own in words]
        if max(hits):
            chosen[column] = levels[hits.index(max(hits))]
    return chosen


def settled_scales(names: Mapping[int, Hashable], options: ReadOptions) -> dict[int, Scale]:
    """Those that earlier rows have shown. One new answer, such as Neutral, may fit several."""
    known = dict(options.column_scales or ())
    return {column: known[loosely(name)] for column, name in names.items() if known and loosely(name) in known}


def read_levels(readings: Readings, rows: Sequence[Row], scales: Mapping[int, Scale]) -> None:
    """Put the words' numbers into the readings. A level such as "None" is no gap."""
    for column, scale in scales.items():
        places = {_key(word): number for number, word in enumerate(scale, 1)}
        numbers = {cell: places.get(_key(cell)) for cell in {row[column] for row in rows}}
        found = [at for at, row in enumerate(rows) if numbers[row[column]]]
        readings.point[found, column] = readings.comma[found, column] = [numbers[rows[at][column]] for at in found]
        readings.gap[found, column] = False


def _key(cell: str) -> str:
    return shown(cell).casefold()
