"""Text that was set aside, and that holds measurements: ratings in words, and numbers with units."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from eigenlens._sources.grid.cells.units_and_limits import UNIT, clashing_suffixes, quantity
from eigenlens._table.table import Table
from eigenlens._text.notes import Note, doubt

_JUDGED_ROWS, _FEWEST_LEVELS, _MOST_LEVELS, _FEWEST_ITEMS = 5000, 3, 11, 2
# Each word's place on its scale. An adverb moves it away from the middle, or towards it.
_SCALES = (
    {"disagree": -2, "neutral|undecided|neither .*": 0, "agree": 2},
    {"(dis|un)satisfied": -2, "neutral|neither .*": 0, "satisfied": 2},
    {"unlikely": -2, "neutral|neither .*": 0, "likely": 2},
    {"poor|bad": -2, "fair|average|neutral": 0, "good": 2, "excellent": 4},
    {"never": -4, "rarely|seldom": -2, "sometimes|occasionally": 0, "often|frequently|usually": 2, "always": 4},
    {"low": -2, "medium|moderate": 0, "high": 2},
)
# A mark that comes twice can only part thousands, which it does not in 10.2.31.7 or 1.4.2.
_NO_NUMBER = re.compile(r"([.,])\d+\1(?!\d{3}(?!\d))")
_ADVERBS = {"": 1.0, "(strongly|very|completely|extremely) ": 1.5, "(somewhat|slightly|mildly|fairly) ": 0.5}


def ratings_in_words(table: Table, names: Sequence[Hashable]) -> Iterator[Note]:
    """Several columns that share a few words. Their order is offered only for usual English scales."""
    words = {name: found for name in names if 2 <= len(found := _words(table, name)) <= _MOST_LEVELS}
    known = False
    for scale in _SCALES:
        places = {word: place for word in set().union(*words.values()) if (place := _place(word, scale)) is not None}
        items = [name for name, own in words.items() if 3 * len(own & set(places)) >= 2 * len(own)]
        used = {word.casefold(): word for name in items for word in sorted(words[name] & set(places))}
        # One column alone is as likely a group, unless the table has shown itself to be a survey.
        if len(items) >= (1 if known else _FEWEST_ITEMS) and len(used) >= _FEWEST_LEVELS:
            template = "{names:list} {names:holds|hold} ratings in words, and {names:is|are} not analysed."
            yield doubt("ratings", {"levels": [sorted(used.values(), key=places.__getitem__)]}, template, names=items)
            known = True
    sharing = defaultdict(list)
    for name, own in words.items():
        sharing[frozenset(own)].append(name)
    for shared, items in sharing.items():
        if not known and len(items) > _FEWEST_ITEMS and len(shared) >= _FEWEST_LEVELS:
            template = "{names:list} share the same words. If these have an order, `levels` reads them as numbers."
            yield Note("ratings", template, names=items)


def numbers_with_units(table: Table, names: Sequence[Hashable]) -> Iterator[Note]:
    found = []
    for name in names:
        cells = [quantity(word) for word in _words(table, name)]
        suffixes = {cell.suffix for cell in cells if cell}
        one_unit = len(suffixes) == 1 and UNIT.fullmatch(min(suffixes))
        decimals = not clashing_suffixes(suffixes) and any(cell and "." in cell.number for cell in cells)
        readable = all(cell and not cell.bound and not _NO_NUMBER.search(cell.number) for cell in cells)
        if len(cells) > _MOST_LEVELS and readable and (one_unit or decimals):
            found.append(name)
    if found:
        template = (
            "{names:list} {names:holds|hold} numbers with a unit or a mark after them, and {names:is|are} not analysed."
        )
        yield doubt("numbers_as_text", {"strip_suffixes": True}, template, names=found)


def _words(table: Table, name: Hashable) -> set[str]:
    cells = table.others[name][:_JUDGED_ROWS]
    return {cell for cell in cells.tolist() if isinstance(cell, str)} if cells.dtype.kind == "O" else set()


def _place(word: str, scale: dict[str, int]) -> float | None:
    for stem, place in scale.items():
        for adverb, strength in _ADVERBS.items():
            if re.fullmatch(f"{adverb}({stem})", word, re.IGNORECASE):
                return place * strength
    return None
