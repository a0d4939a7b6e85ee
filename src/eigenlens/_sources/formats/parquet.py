"""Parquet and Arrow files, a batch at a time."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._sources.files.file_source import FileSource
from eigenlens._sources.formats.dataframes import frame_table
from eigenlens._sources.source import progress
from eigenlens._table.table import Table
from eigenlens._text.wording import printable

_BATCH_CELLS = 1_500_000
_ROWS_KEPT = 1000  # of the first batch, by which the others are read


class ColumnarFile(FileSource):
    @cached_property
    def _is_parquet(self) -> bool:
        with self.path.open("rb") as file:
            return file.read(4) == b"PAR1" or self.path.suffix.lower() in (".parquet", ".pq")

    @cached_property
    def size(self) -> int:
        if not self._is_parquet:
            return self.path.stat().st_size
        import pyarrow.parquet as pq

        with self._explaining():
            layout = pq.read_metadata(self.path)
        return max(8 * layout.num_rows * layout.num_columns, self.path.stat().st_size)

    def batches(self) -> Iterator[Table]:
        line, first = 1, None
        with self._explaining():
            for batch, share in self._parquet_batches() if self._is_parquet else self._arrow_batches():
                table = frame_table(batch, self.options, self.origin, line, first)
                line, first = line + len(table), first or table.take(np.arange(min(len(table), _ROWS_KEPT)))
                progress.get()(self.origin, share)
                yield table
        if first is None:
            raise DataError(f"{self.origin} has no rows.")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        import pyarrow as pa

        try:
            yield
        except (pa.ArrowException, OSError, UnicodeError, json.JSONDecodeError) as error:
            kind = "Parquet" if self._is_parquet else "Arrow"
            raise DataError(f"{self.origin} cannot be read as {kind}: {printable(error)}") from None

    def _parquet_batches(self) -> Iterator[tuple[Any, float]]:
        import pyarrow.parquet as pq

        # Without a buffer size, each column of a row group is read whole.
        with pq.ParquetFile(self.path, buffer_size=1 << 18, pre_buffer=False) as file:
            total, done = max(file.metadata.num_rows, 1), 0
            width = max(file.metadata.num_columns, self.size // (8 * total), 1)
            for batch in file.iter_batches(max(256, _BATCH_CELLS // width)):
                done += batch.num_rows
                yield batch, done / total

    def _arrow_batches(self) -> Iterator[tuple[Any, float]]:
        import pyarrow as pa

        with pa.OSFile(str(self.path)) as file:
            seekable = file.read(6) == b"ARROW1"
            file.seek(0)
            if seekable:
                reader = pa.ipc.open_file(file)
                count = reader.num_record_batches
                yield from ((reader.get_batch(number), (number + 1) / count) for number in range(count))
            else:
                yield from ((batch, file.tell() / file.size()) for batch in pa.ipc.open_stream(file))
