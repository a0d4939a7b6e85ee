"""What all sources that are read from one file share."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from eigenlens._errors import DataError
from eigenlens._sources.source import ReadOptions, Source
from eigenlens._sources.table import Table
from eigenlens._text.wording import printable


class FileSource(Source):
    def __init__(self, path: Path, options: ReadOptions, origin: str | None = None) -> None:
        self.path, self.paths, self.options = path.absolute(), (path.absolute(),), options
        self.origin = origin or printable(path.name)
        self._stamp: tuple[int, int] | None = None

    def batches(self) -> Iterator[Table]:
        raise NotImplementedError

    def tables(self) -> Iterator[Table]:
        """A Model reads a large file again for its scores, which would be wrong if the file had changed."""
        status = self.path.stat() if self.path.is_file() else None
        stamp = None if status is None else (status.st_size, status.st_mtime_ns)
        if stamp is None or self._stamp not in (None, stamp):
            raise DataError(f"{self.origin} has changed or gone since it was first read. Fit it again.")
        self._stamp = stamp
        return self.batches()
