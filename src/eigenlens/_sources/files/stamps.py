"""Noticing when a file changes."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from eigenlens._errors import ChangedError
from eigenlens._text.wording import printable

_SAMPLES, _SAMPLE_BYTES = 16, 4096


class _Stamp(NamedTuple):
    written: tuple[int, int]  # the size, and the time of the last write
    checksum: int
    touched: int  # the time of the last change of any kind


class Stamps:
    """Each file as it was when first read. A Model reads a large file again, and must find the same rows."""

    def __init__(self) -> None:
        self._seen: dict[Path, _Stamp] = {}

    def verify(self, paths: Sequence[Path]) -> None:
        for path in paths:
            try:
                status = path.stat()
            except OSError:
                raise _changed(path) from None
            written, seen = (status.st_size, status.st_mtime_ns), self._seen.get(path)
            if seen is not None and (seen.written, seen.touched) == (written, status.st_ctime_ns):
                continue
            # A copy can keep the time of writing, and new permissions move the other time. The bytes tell which it was.
            now = _Stamp(written, _sampled_checksum(path, status.st_size), status.st_ctime_ns)
            if seen is not None and (seen.written, seen.checksum) != (now.written, now.checksum):
                raise _changed(path)
            self._seen[path] = now

    @contextmanager
    def unchanged(self, paths: Sequence[Path]) -> Iterator[None]:
        """A file that is rewritten while it is read can fail in any way, and the change is the cause to report."""
        self.verify(paths)
        try:
            yield
        except Exception:
            self.verify(paths)
            raise
        self.verify(paths)


def _changed(path: Path) -> ChangedError:
    return ChangedError(f"{printable(path.name)} has changed or gone since it was first read. Fit it again.")


def _sampled_checksum(path: Path, size: int) -> int:
    checksum = 0
    with suppress(OSError), path.open("rb", buffering=0) as file:  # its reader says why a file cannot be opened
        for start in range(0, size, max(size // _SAMPLES, _SAMPLE_BYTES)):
            file.seek(start)
            checksum = zlib.crc32(file.read(_SAMPLE_BYTES), checksum)
    return checksum
