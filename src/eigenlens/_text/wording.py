"""Numbers, lists and users' text as they appear in messages."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from eigenlens._text.shortening import shortened_names

_LONGEST_NAME, _MOST_COMPARED = 1000, 500
# Control characters and direction overrides, which could redraw a terminal or reorder a line.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Text on one line, with control characters spelled out."""
    spaced = re.sub(r"[\r\n\t]+", " ", str(text))
    return _CONTROLS.sub(lambda match: match.group().encode("unicode_escape").decode(), spaced)


def clipped(text: object, length: int = 60) -> str:
    line = printable(text)
    if len(line) <= length:
        return line
    whole_words = line[:length].rpartition(" ")[0]
    return (whole_words if 2 * len(whole_words) > length else line[: length - 1]) + "…"


def short_labels(names: Iterable[object], length: int = 60) -> list[str]:
    """For names that are shown together."""
    return shortened_names([clipped(name, _LONGEST_NAME) for name in names], length)


def short_labels_among(names: Sequence[object], positions: Iterable[int], length: int = 60) -> list[str]:
    """Of some of the names. They are told apart from all the others too, unless those are very many."""
    chosen = [clipped(names[at], _LONGEST_NAME) for at in positions]
    if len(names) > _MOST_COMPARED or all(len(name) <= length for name in chosen):
        return shortened_names(chosen, length)
    return short_labels([*chosen, *names], length)[: len(chosen)]


def quoted(text: object) -> str:
    return f'"{clipped(text)}"'


def shown_label(label: object) -> str:
    """A row label, without the midnight of a date."""
    return str(label).removesuffix(" 00:00:00")


def first_few(names: Iterable[Hashable], most: int) -> tuple[list[str], int]:
    """The names to show, and how many are left. One more name is no longer than saying that there is one more."""
    every = list(names)
    shown = short_labels(every[: most + 1])
    return (shown[:most], len(every) - most) if len(every) > most + 1 else (shown, 0)


def listed(names: Iterable[Hashable], most: int = 6, last: str = "and") -> str:
    """`a, b and c`, or `a, b and 40 more`, in the English of an error."""
    shown, more = first_few(names, most)
    if more:
        shown.append(f"{more:,} more")
    return f" {last} ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def agreeing(count: int, singular: str, plural: str) -> str:
    return singular if count == 1 else plural


def percent(share: float, decimals: int = 1) -> str:
    return f"{100 * share:.{decimals}f} %"


def in_sentence(origin: str) -> str:
    """Where some data came from, other than at the start of a sentence. A file's name stays as it is."""
    return (
        "t" + origin[1:]
        if re.match(r"The (data|set of files|AnnData object|\d+ joined files)(,|$)", origin)
        else origin
    )


def rounded(value: float, digits: int = 3) -> str:
    """A few significant digits, without an exponent for everyday sizes."""
    return f"{value:,.0f}" if 10**digits <= abs(value) + 0.5 < 1e12 else f"{value:.{digits}g}"


def p_value_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"


def byte_size(size: float) -> str:
    for unit, factor in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= factor:
            return f"{rounded(size / factor)} {unit}"
    return f"{size:.0f} bytes"


def display_width(text: str) -> int:
    """In letters, of which a wide character takes two."""
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def aligned(rows: Sequence[Sequence[str]], to_the_left: Sequence[int] = (0,)) -> list[str]:
    """Lines of a table, with its other columns to the right."""
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    padded = [
        [(cell, " " * (room - display_width(cell))) for cell, room in zip(row, widths, strict=True)] for row in rows
    ]
    return [
        "  ".join(cell + pad if at in to_the_left else pad + cell for at, (cell, pad) in enumerate(row)).rstrip()
        for row in padded
    ]


def as_list(given: Any) -> list[Any]:
    """One value or several; None is none."""
    if given is None:
        return []
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
