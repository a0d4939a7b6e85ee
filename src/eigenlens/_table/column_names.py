"""Matching the names people type to the names a table has."""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._text.advice import option
from eigenlens._text.notes import Note
from eigenlens._text.wording import as_list, listed, quoted

# A number that names a column is shown to this many digits, if it came with rounding noise.
NAME_DIGITS = 6
_COMMA = re.compile("[,，、]")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")

Synonym = Callable[[Hashable, Sequence[Hashable]], Hashable | None]
# No questionnaire has so many items under one letter as this second count.
_FEWEST_DIMENSIONS, _MANY = 32, 128
_DIMENSION_STEM = re.compile(r"(?i)pix|px$|emb|dim|feat|vec")


class Category(str):
    """The name of an analysed column that is 1 in the rows of one category, and 0 in the others."""

    column: Hashable
    level: Hashable

    def __new__(cls, column: Hashable, level: Hashable) -> Category:
        name = super().__new__(cls, f"{column}={level}")
        name.column, name.level = column, level
        return name

    def __getnewargs__(self) -> tuple[Hashable, Hashable]:  # type: ignore[override]
        return self.column, self.level


def original_column(name: Hashable) -> Hashable:
    return name.column if isinstance(name, Category) else name


def natural_order(level: Hashable) -> tuple[bool, list[float | str]]:
    """Numbers come first, and site 2 comes before site 10."""
    if isinstance(level, int | float):
        return False, [level]
    return True, [float(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", str(level)))]


def loosely(name: Hashable) -> str:
    """A name without its case, spaces and underscores; `1`, `1.0` and `"1"` are the same."""
    text = re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())
    return re.sub(r"^(-?\d+)\.0+$", r"\1", text)


def refuse_duplicates(names: Sequence[Hashable], origin: str) -> None:
    if len(set(names)) < len(names):
        name = next(name for name, count in Counter(names).items() if count > 1)
        positions = [position + 1 for position, other in enumerate(names) if other == name]
        raise DataError(f"{origin}: the name {quoted(name)} is a duplicate, used by columns {listed(positions)}.")


def made_distinct(names: Sequence[Hashable], origin: str) -> tuple[list[Hashable], list[Note]]:
    """The second column called `a` becomes `a (2)`."""
    taken = set(names)
    if len(taken) == len(names):
        return list(names), []
    uses: Counter[Hashable] = Counter()
    distinct, renamed = [], []
    for name in names:
        uses[name] += 1
        if uses[name] > 1:
            while f"{name} ({uses[name]})" in taken:
                uses[name] += 1
            name = f"{name} ({uses[name]})"
            renamed.append(name)
        distinct.append(name)
    template = "{origin} repeats {names:a name; the later one|names; the later ones} became {names:quoted list}."
    return distinct, [Note("repeated_names", template, origin=origin, names=renamed)]


class Names:
    def __init__(self, names: Sequence[Hashable], origin: str, otherwise: Synonym | None = None) -> None:
        """`otherwise` offers `find` a column for a name that matches none."""
        self._names, self._origin, self._otherwise = names, origin, otherwise
        self._exact = {name: name for name in names}

    @cached_property
    def _loose(self) -> dict[str, list[Hashable]]:
        found = defaultdict(list)
        for name in self._names:
            found[loosely(name)].append(name)
        return found

    def get(self, wanted: Hashable) -> Hashable | None:
        if wanted in self._exact:
            return self._exact[wanted]
        alike = self._loose.get(loosely(wanted), [])
        if len(alike) > 1:
            choices = listed(map(quoted, alike))
            raise DataError(f"{self._origin}: {quoted(wanted)} could mean any of {choices}. Spell it exactly.")
        return alike[0] if alike else self._unpadded.get(str(wanted)) or self._same_number(wanted)

    @cached_property
    def _unpadded(self) -> dict[str, Hashable]:
        """A spreadsheet, and a transposed table of numbers, know the label 007 as 7."""
        return {str(name).lstrip("0") or "0": name for name in self._names if re.fullmatch(r"0\d+", str(name))}

    @cached_property
    def _numbers(self) -> tuple[list[Hashable], Any]:
        numeric = [name for name in self._names if _NUMBER.fullmatch(str(name))]
        return numeric, np.array([float(str(name)) for name in numeric])

    def _same_number(self, wanted: Hashable) -> Hashable | None:
        """0.416667 and 0.41666664999999997 are one maturity, with and without a spreadsheet's noise."""
        if not _NUMBER.fullmatch(str(wanted)):
            return None
        names, numbers = self._numbers
        close = [names[at] for at in np.flatnonzero(np.isclose(numbers, float(str(wanted)), rtol=5e-6, atol=0))]
        if len(close) != 1:
            return None
        shorter, longer = sorted([str(wanted), str(close[0])], key=len)
        return close[0] if "." in longer and f"{float(longer):.{NAME_DIGITS}g}" == shorter else None

    def find(self, wanted: Hashable, why: str) -> Hashable:
        if isinstance(wanted, bool | np.bool_ | slice) or not isinstance(wanted, Hashable):
            raise DataError(f"A column is chosen by its name, or by its position in an array, not by {quoted(wanted)}.")
        name = self.get(wanted)
        if name is None and self._otherwise:
            name = self._otherwise(wanted, self._names)
        if name is None:
            shown = [str(name) for name in self._names[:2000] if name != ""]
            close = difflib.get_close_matches(str(wanted), shown, 1, 0.75)
            hint = (
                f"Did you mean {quoted(close[0])}?"
                if close
                else f"Its columns are {listed((name for name in self._names if name != ''), 12)}."
            )
            raise DataError(f"{self._origin} has no column {quoted(wanted)}, which {why}.\n{hint}")
        return name

    def find_all(self, wanted: Hashable | Iterable[Hashable] | None, argument: str) -> list[Hashable]:
        """One name or several; text that is no name itself may be a comma-separated list."""
        found = (self._parts(name) or [self.find(name, f"{option(argument)} names")] for name in self._items(wanted))
        return list(dict.fromkeys(name for names in found for name in names))

    def _parts(self, whole: Any) -> list[Hashable]:
        """The columns that one of vectors or records was spread into."""
        if not isinstance(whole, str) or self.get(whole) is not None:
            return []
        part = re.compile(rf"{re.escape(whole)}(\[\d+\]|\.[^\W\d].*)")
        return [name for name in self._names if part.fullmatch(str(name))]

    def split(self, wanted: Hashable | Iterable[Hashable] | None) -> tuple[list[Hashable], list[Hashable]]:
        """As `find_all`, for names that may belong to another table: those found here, and the others."""
        items = [(item, self.get(item) if isinstance(item, Hashable) else None) for item in self._items(wanted)]
        return [own for _, own in items if own is not None], [item for item, own in items if own is None]

    def _items(self, wanted: Hashable | Iterable[Hashable] | None) -> Iterator[Any]:
        for item in as_list(wanted):
            is_list = isinstance(item, str) and _COMMA.search(item) and self.get(item) is None
            yield from filter(str.strip, _COMMA.split(item)) if is_list else [item]


def are_dimensions(names: Sequence[Hashable]) -> bool:
    """Whether many columns are numbered as a program numbers pixels or dimensions, and not as people number items."""
    if len(names) < _FEWEST_DIMENSIONS or not are_numbered(names):
        return False
    stem, numbers = re.sub(r"[\W\d_]+", "", str(names[0])), re.findall(r"\d+", str(names[0]))
    from_zero = not any(map(int, numbers))
    return not stem or from_zero or _DIMENSION_STEM.match(stem) is not None or (len(stem) == 1 and len(names) >= _MANY)


def are_numbered(names: Sequence[Hashable]) -> bool:
    """Whether the names differ only by a number, as an array's and an embedding's do."""
    stems = (re.sub(r"\d+", "", str(name)) for name in names)
    first = next(stems, None)
    return isinstance(names, range) or all(stem == first for stem in stems)
