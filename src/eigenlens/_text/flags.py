"""Command-line words, as a doubt or an error offers them and as the command line takes them back."""

import csv
import re
from collections.abc import Hashable, Iterable

Words = tuple[str, ...]


def flag(name: str, value: object) -> Words:
    """A value that starts with a dash would pass for a flag, so it is attached."""
    return (f"{name}={value}",) if str(value).startswith("-") else (name, str(value))


def naming(name: str, names: Iterable[Hashable]) -> Words:
    """For columns or row labels. One that holds a comma is understood only when it stands alone."""
    texts = [str(name) for name in names]
    values = texts if any("," in text or not text for text in texts) else [",".join(texts)]
    return tuple(word for value in values for word in flag(name, value))


def listing(name: str, cells: Iterable[str]) -> Words:
    """For the texts of cells, which `split_list` takes apart again."""
    text = ",".join(map(_protected, cells))
    # -9,99 would pass for one number with a decimal comma.
    return flag(name, text.replace(",", ", ") if re.fullmatch(r"[-<]\d+,\d+", text) else text)


def split_list(given: str) -> list[str]:
    """At the commas, except those within double quotes."""
    return next(csv.reader([given.replace("\n", " ").replace("\r", " ")], skipinitialspace=True)) or [""]


def skipping(lines: Iterable[int]) -> Words:
    return flag("--skip-rows", ",".join(map(str, sorted(lines))))


def _protected(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if "," in cell or cell.startswith('"') else cell
