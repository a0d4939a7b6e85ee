"""The source of a file that is read as one frame."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from eigenlens._errors import DataError
from eigenlens._sources.files.file_source import FileSource
from eigenlens._sources.files.opening import explaining
from eigenlens._sources.formats.dataframes import frame_table
from eigenlens._sources.formats.whole_files.arff_json import arff_frame, json_frame, json_lines_frame
from eigenlens._sources.formats.whole_files.spss_stata_sas import statistical_frame
from eigenlens._sources.read_options import FOR_CELLS
from eigenlens._table.table import Table
from eigenlens._text.advice import option

# Cells in memory take about so many times their bytes in these files, and as many again if gzipped.
_EXPANSION = 4
# Each gives a frame, whose `attrs` may have "notes" and the column of "weights".
_FORMATS: dict[str, tuple[str, Callable[[Path, str | None], Any]]] = {
    ".sav": ("SPSS", partial(statistical_frame, "sav")),
    ".zsav": ("SPSS", partial(statistical_frame, "sav")),
    ".por": ("SPSS", partial(statistical_frame, "por")),
    ".dta": ("Stata", partial(statistical_frame, "dta")),
    ".sas7bdat": ("SAS", partial(statistical_frame, "sas7bdat")),
    ".xpt": ("SAS", partial(statistical_frame, "xport")),
    ".arff": ("ARFF", arff_frame),
    ".jsonl": ("JSON Lines", json_lines_frame),
    ".json": ("a table in JSON", json_frame),
    ".ndjson": ("JSON Lines", json_lines_frame),
}
WHOLE_FILE_SUFFIXES = tuple(_FORMATS)


class WholeFile(FileSource):
    @property
    def takes(self) -> frozenset[str]:  # type: ignore[override]
        return FOR_CELLS if self.path.suffix.lower() == ".por" else FOR_CELLS | {"encoding"}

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
            try:
                frame = read(self.path, self.options.encoding if "encoding" in self.takes else None)
            except UnicodeError:
                advice = f"Pass {option('encoding')}, such as cp1252 or gbk."
                raise DataError(f"{self.origin} is not in the encoding expected.\n{advice}") from None
        notes, weights = frame.attrs.pop("notes", ()), frame.attrs.pop("weights", None)
        table = frame_table(frame, self.options, self.origin, first_line=1)
        return replace(table, notes=(*notes, *table.notes), findings=replace(table.findings, weights_name=weights))
