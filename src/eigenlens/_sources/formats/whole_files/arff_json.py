"""Tables in ARFF and JSON."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from eigenlens._sources.files.opening import opener_for
from eigenlens._table.table import EXACT_INTEGERS

_ATTRIBUTE = re.compile(r"""(?im)^(\s*@attribute\s+('[^']*'|"[^"]*"|\S+)\s+)(date|integer)\b(.*)""")
_JAVA_FIELDS = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "HH": "%H",
    "mm": "%M",
    "ss": "%S",
    "'": "",
}
# pandas writes dates as milliseconds from 1970, and reads them back under these names.
_DATE_NAMES = re.compile(r"(?i)date|datetime|modified|timestamp.*|.*_(at|time)")
_EPOCH_SIZES, _MINUTE = (1e10, 1e13), 60_000


def arff_frame(path: Path, encoding: str | None) -> Any:
    import arff
    import pandas as pd

    with _as_text(path, encoding) as file:
        text = file.read()
    # The library has no dates, and cuts the decimals off what Weka calls integer and reads as any number.
    plain = _ATTRIBUTE.sub(lambda found: found[1] + ("string" if found[3][0] in "dD" else "numeric"), text)
    try:
        content = arff.loads(plain)
    except arff.ArffException as error:  # its own text fails if it quotes a cell that has a percent sign
        raise ValueError(error.message.replace("%d", str(error.line))) from None
    frame = pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])
    for _, name, kind, pattern in _ATTRIBUTE.findall(text):
        if kind.lower() == "date" and (pattern := re.sub(r"""^(["'])(.*)\1$""", r"\2", pattern.strip())):
            spelling = re.sub("|".join(_JAVA_FIELDS), lambda field: _JAVA_FIELDS[field[0]], pattern)
            cells = frame[name.strip("'\"")]
            dates = pd.to_datetime(cells, format=spelling, errors="coerce")
            frame[cells.name] = dates if dates.count() == cells.count() else cells
    return frame.astype({name: "category" for name, kind in content["attributes"] if isinstance(kind, list)})


def json_lines_frame(path: Path, encoding: str | None) -> Any:
    records = []
    with _as_text(path, encoding) as file:
        for number, line in enumerate(file, 1):
            try:
                records += [json.loads(line)] if line.strip() else []
            except json.JSONDecodeError as error:
                raise ValueError(f"line {number:,} is cut short or is no JSON, at character {error.pos + 1}") from None
    return _frame(records)


def json_frame(path: Path, encoding: str | None) -> Any:
    """A list of records, an object of columns, pandas' "split" form, or else JSON Lines."""
    try:
        with _as_text(path, encoding) as file:
            content = json.load(file)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        return json_lines_frame(path, encoding)
    if isinstance(content, dict) and isinstance(content.get("data"), list):
        return _frame(content["data"], index=content.get("index"), columns=content.get("columns"))
    if isinstance(content, dict) and content and all(isinstance(part, dict) for part in content.values()):
        # pandas nests rows in columns, or columns in rows. Rows are the ones that are numbered, or else the more.
        outer, inner = (
            (all(key.lstrip("-").isdecimal() for key in keys), len(keys))
            for keys in (content, next(iter(content.values())))
        )
        if outer > inner:
            return _frame(list(content.values()), index=list(content))
    of_columns = isinstance(content, dict) and all(isinstance(part, dict | list) for part in content.values())
    return _frame(content if of_columns or isinstance(content, list) else [content])


def _frame(cells: Any, **labels: Any) -> Any:
    import pandas as pd

    frame = pd.DataFrame(cells, **labels)
    for name in frame.select_dtypes("number"):
        if (frame[name].abs() > EXACT_INTEGERS).any() and frame[name].dtype.kind == "f":
            frame[name] = pd.DataFrame(cells, **labels, dtype=object)[name]  # long ids with gaps
        elif _are_epochs(frame[name].dropna().to_numpy(), _DATE_NAMES.fullmatch(str(name)) is not None):
            frame[name] = pd.to_datetime(frame[name], unit="ms")
    numbers = pd.to_numeric(frame.index, errors="coerce")
    if numbers.notna().all() and _are_epochs(numbers.to_numpy(), named=False):
        return frame.set_axis(pd.to_datetime(numbers, unit="ms"))
    return frame.reset_index(drop=True) if np.array_equal(numbers, np.arange(len(frame))) else frame


def _are_epochs(numbers: Any, named: bool) -> bool:
    """An amount is seldom a whole number of minutes in every row."""
    if not len(numbers) or (numbers % 1).any() or not _EPOCH_SIZES[0] < np.abs(numbers).max() < _EPOCH_SIZES[1]:
        return False
    return named or (len(np.unique(numbers)) > 2 and not (numbers % _MINUTE).any())


def _as_text(path: Path, encoding: str | None) -> TextIO:
    return opener_for(path)(path, "rt", encoding=encoding or "utf-8-sig")
