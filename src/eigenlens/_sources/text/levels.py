"""Words that stand for 1, 2, 3, such as the answers to a survey."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from eigenlens._sources.text.cells import Readings, Row, read_cells, shown

Scale = Mapping[str, int]  # each word, without its case, and its number


def scales_by_column(rows: Sequence[Row], levels: Sequence[Sequence[str]] | None) -> dict[int, Scale]:
    """For each column that holds any of the words, the scale that has most of its cells."""
    scales = [{_key(word): number for number, word in enumerate(words, 1)} for words in levels or ()]
    # A level such as "0" beside "1-2" must not claim every column of numbers.
    words = [[key for key, text in zip(scale, read_cells(list(scale)).text, strict=True) if text] for scale in scales]
    chosen: dict[int, Scale] = {}
    for column, cells in enumerate(zip(*rows, strict=True) if scales else ()):
        uses = Counter(map(_key, cells))
        hits = [sum(uses[word] for word in own) for own in words]
        if max(hits):
            chosen[column] = scales[hits.index(max(hits))]
    return chosen


def read_levels(readings: Readings, rows: Sequence[Row], scales: Mapping[int, Scale]) -> None:
    """Put the words' numbers into the readings. A level such as "None" is no gap."""
    for column, scale in scales.items():
        numbers = {cell: scale.get(_key(cell)) for cell in {row[column] for row in rows}}
        found = [at for at, row in enumerate(rows) if numbers[row[column]]]
        readings.point[found, column] = readings.comma[found, column] = [numbers[rows[at][column]] for at in found]
        readings.gap[found, column] = False


def _key(cell: str) -> str:
    return shown(cell).casefold()
