"""Sparse matrices in the Matrix Market format."""

from __future__ import annotations

import io
from pathlib import Path

from eigenlens._memory import memory_limit, require_memory
from eigenlens._sources.files.opening import explaining, opener_for
from eigenlens._sources.formats.arrays import array_source
from eigenlens._sources.formats.ten_x import ten_x_files, ten_x_source
from eigenlens._sources.read_options import ReadOptions
from eigenlens._sources.source import InMemory
from eigenlens._text.wording import printable

_BLOCK_BYTES = 1 << 24
_BYTES_PER_ENTRY = 28  # of a sparse matrix, while it is held both as read and by rows


def matrix_market_file(path: Path, options: ReadOptions, origin: str) -> InMemory:
    from scipy.io import mminfo, mmread

    with explaining(origin, "Matrix Market"):
        n_rows, n_columns, entries, *_ = mminfo(path)
        require_memory(_BYTES_PER_ENTRY * entries + 8 * (n_rows + n_columns), memory_limit(None), f"Loading {origin}")
        matrix, beside = mmread(_ended_text(path), spmatrix=False), ten_x_files(path)
        if beside:
            source = ten_x_source(matrix, _lines(beside[0]), _lines(beside[1]), options, origin)
        else:
            source = array_source(matrix, options, origin)
    source.paths, source.may_change = (path.absolute(),), False
    source.opened_from = tuple(file.absolute() for file in beside)
    return source


def _lines(path: Path) -> list[list[str]]:
    with opener_for(path)(path, "rt", encoding="utf-8-sig") as file:
        return [line.rstrip("\n").split("\t") for line in file if line.strip()]


def _ended_text(path: Path) -> io.BytesIO:
    """SciPy's reader crashes the process on a zero byte, and on a file that is cut within a number."""
    text = io.BytesIO()
    with opener_for(path)(path, "rb") as file:
        while block := file.read(_BLOCK_BYTES):
            if b"\0" in block:
                raise ValueError("it is not text")
            require_memory(2 * text.tell(), memory_limit(None), f"Loading {printable(path.name)}")
            text.write(block)
    text.write(b"\n")
    text.seek(0)
    return text
