"""Formats that a library reads whole: SPSS, Stata, SAS, ARFF and JSON."""

from __future__ import annotations

import gzip
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TextIO

from eigenlens._errors import DataError
from eigenlens._sources.files.file_source import FileSource
from eigenlens._sources.formats.dataframes import frame_table
from eigenlens._sources.read_options import FOR_CELLS
from eigenlens._table.table import Table
from eigenlens._text.advice import option
from eigenlens._text.notes import Note
from eigenlens._text.wording import printable

Frame = tuple[Any, list[Note]]
# Cells in memory take about so many times their bytes in these files, and as many again if gzipped.
_EXPANSION = 4
# So many columns with the same value labels are the items of a rating scale.
_FEWEST_ITEMS = 3
_JSON_START = 100


class WholeFile(FileSource):
    takes = FOR_CELLS | {"encoding"}

    def streams(self, memory: int) -> bool:
        return False

    @property
    def size(self) -> int:
        return self.path.stat().st_size * _EXPANSION ** (1 + (self.path.suffix.lower() == ".gz"))

    def batches(self) -> Iterator[Table]:
        yield self._table

    @cached_property
    def _table(self) -> Table:
        kind, read = _FORMATS[Path(self.path.name.lower().removesuffix(".gz")).suffix]
        with explaining(self.origin, kind):
            frame, notes = read(self.path, self.options.encoding)
        table = frame_table(frame, self.options, self.origin, first_line=1)
        return replace(table, notes=(*notes, *table.notes))


def opener_for(path: Path) -> Any:
    return gzip.open if path.suffix.lower() == ".gz" else open


@contextmanager
def explaining(origin: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (DataError, MemoryError):
        raise
    except UnicodeError:
        raise DataError(
            f"{origin} is not in the encoding expected.\nPass {option('encoding')}, such as cp1252 or gbk."
        ) from None
    except Exception as error:  # each library has its own
        raise DataError(f"{origin} cannot be read as {kind}: {printable(error).rstrip('.')}.") from None


def _statistical(function: str, path: Path, encoding: str | None) -> Frame:
    """A column whose every value has a label is a category, unless it is an item of a rating scale."""
    import pyreadstat

    frame, about = getattr(pyreadstat, function)(str(path), **({"encoding": encoding} if encoding else {}))
    labelled = about.variable_value_labels
    uses = Counter(tuple(labels.items()) for labels in labelled.values())
    coded = []
    for name, labels in labelled.items():
        if not frame[name].dropna().isin(list(labels)).all():
            continue
        if uses[tuple(labels.items())] >= _FEWEST_ITEMS or about.variable_measure.get(name) == "ordinal":
            coded.append(name)
        else:
            frame[name] = frame[name].map(labels).astype("category")
    template = "{names:list} {names:is a rating, and is|are ratings, and are} read by the numbers behind the labels."
    return frame, [Note("value_labels", template, names=coded)] if coded else []


def _arff(path: Path, encoding: str | None) -> Frame:
    import arff
    import pandas as pd

    with _as_text(path, encoding) as file:
        # The library has no dates, and ours are read from text.
        text = re.sub(r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*""", r"\1string", file.read())
    content = arff.loads(text)
    frame = pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])
    return frame.astype({name: "category" for name, kind in content["attributes"] if isinstance(kind, list)}), []


def _json_lines(path: Path, encoding: str | None) -> Frame:
    import pandas as pd

    with _as_text(path, encoding) as file:
        return pd.DataFrame([json.loads(line) for line in file if line.strip()]), []


def _json_records(path: Path, encoding: str | None) -> Frame:
    import pandas as pd

    with _as_text(path, encoding) as file:
        is_list = file.read(_JSON_START).lstrip().startswith("[")
        file.seek(0)
        return (pd.DataFrame(json.load(file)), []) if is_list else _json_lines(path, encoding)


def _as_text(path: Path, encoding: str | None) -> TextIO:
    return opener_for(path)(path, "rt", encoding=encoding or "utf-8-sig")


_FORMATS: dict[str, tuple[str, Callable[[Path, str | None], Frame]]] = {
    ".sav": ("SPSS", partial(_statistical, "read_sav")),
    ".zsav": ("SPSS", partial(_statistical, "read_sav")),
    ".por": ("SPSS", partial(_statistical, "read_por")),
    ".dta": ("Stata", partial(_statistical, "read_dta")),
    ".sas7bdat": ("SAS", partial(_statistical, "read_sas7bdat")),
    ".xpt": ("SAS", partial(_statistical, "read_xport")),
    ".arff": ("ARFF", _arff),
    ".jsonl": ("JSON Lines", _json_lines),
    ".json": ("a list of JSON records", _json_records),
    ".ndjson": ("JSON Lines", _json_lines),
}
WHOLE_FILE_SUFFIXES = tuple(_FORMATS)
