"""A text file as pieces of UTF-8 that each end with a whole row."""

from __future__ import annotations

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from eigenlens._errors import DataError
from eigenlens._sources.source import progress
from eigenlens._text.wording import byte_size, quoted

_FIRST_PIECE = 1 << 20
_LAST_PIECE = 1 << 16
_LONGEST_ROW = 64_000_000
_ENCODINGS = [
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "big5hkscs",
    "cp932",
    "cp1252",
]


@contextmanager
def _opened(path: Path, origin: str) -> Iterator[tuple[IO[bytes] | gzip.GzipFile, IO[bytes]]]:
    """The file's contents, and the file itself."""
    try:
        with path.open("rb") as raw:
            yield gzip.GzipFile(fileobj=raw) if is_gzipped(path) else raw, raw
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"Cannot read {origin}: {getattr(error, 'strerror', None) or error}.") from None


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def detect_encoding(path: Path, origin: str, for_ascii: str = "utf-8") -> str:
    import chardet

    with _opened(path, origin) as (contents, _):
        # Digits and colour codes say nothing about the encoding, and would drown the few words that do.
        words = re.sub(rb"[0-9.,;\t -]{2,}|\x1b\[[0-9;]*m", b" ", contents.read(_FIRST_PIECE))
    encoding = chardet.detect(words, include_encodings=_ENCODINGS, prefer_superset=False)["encoding"]
    if encoding is None:
        raise DataError(
            f"{origin} is not a table of text, a workbook, Parquet, Arrow or .npy.\nIf it is text, pass --encoding."
        )
    return for_ascii if encoding == "ascii" else encoding


def pieces(path: Path, origin: str, encoding: str, size: int) -> Iterator[tuple[bytes, bool]]:
    """Each piece, with line ends as \\n, and whether it is the last. The first and last pieces are small."""
    blocks = _utf8_blocks(path, origin, encoding, size)
    pending, first = next(blocks, b"").removeprefix(codecs.BOM_UTF8), True
    for block in blocks:
        cut = _last_row_end(pending, len(pending))
        # The first piece must hold enough rows to find the table in.
        if cut and not (first and pending.count(b"\n") < 12 and len(pending) < _LONGEST_ROW):
            yield pending[:cut], False
            pending, first = pending[cut:], False
        elif len(pending) > _LONGEST_ROW:
            raise DataError(
                f"{origin} has a row longer than the limit of {byte_size(_LONGEST_ROW)}, or a quote that is never"
                " closed."
            )
        pending += block
    cut = 0 if first else _last_row_end(pending, max(0, len(pending) - _LAST_PIECE))
    if cut:
        yield pending[:cut], False
    yield pending[cut:], True


def _last_row_end(text: bytes, before: int) -> int:
    """Just after the last line end outside quotes; 0 if there is none."""
    last = cut = text.rfind(b"\n", 0, before) + 1
    quotes = text.count(b'"', 0, cut) if b'"' in text else 0
    for _ in range(1000):
        if quotes % 2 == 0:
            return cut
        earlier = text.rfind(b"\n", 0, cut - 1) + 1
        quotes, cut = quotes - text.count(b'"', earlier, cut), earlier
    return last  # no cell has that many lines, so the odd quote is part of a text such as 5" disk


def _utf8_blocks(path: Path, origin: str, encoding: str, size: int) -> Iterator[bytes]:
    try:
        codec = codecs.lookup(encoding)
        b"a".decode(encoding, "ignore")
    except LookupError:
        raise DataError(
            f"--encoding {quoted(encoding)} is not known. Try utf-8, utf-16, cp1252, gbk, big5 or shift-jis."
        ) from None
    decoder, total, carried = codec.incrementaldecoder(), max(path.stat().st_size, 1), b""
    with _opened(path, origin) as (contents, raw):
        block = contents.read(min(size, _FIRST_PIECE))
        while True:
            ended = not block
            # Plain ASCII is already UTF-8, and decoding it would cost a tenth of the whole read.
            if not (codec.name == "utf-8" and block and block.isascii() and not decoder.getstate()[0]):
                try:
                    block = decoder.decode(block, ended).encode()
                except UnicodeError:
                    raise DataError(
                        f"{origin} is not {encoding} text throughout.\nPass --encoding, such as cp1252, gbk or big5."
                    ) from None
            if carried or b"\r" in block:
                block = carried + block
                carried = b"\r" if block.endswith(b"\r") and not ended else b""
                block = block.removesuffix(carried).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            if block:
                yield block
            if ended:
                return
            progress.get()(origin, raw.tell() / total)
            block = contents.read(size + (_to_line_end(raw, size) if contents is raw else 0))


def _to_line_end(file: IO[bytes], ahead: int) -> int:
    """Bytes from `ahead` of here to the next line end. A block that stops there need not be copied to be cut."""
    here = file.tell()
    file.seek(here + ahead)
    extra = len(file.readline(_LAST_PIECE))
    file.seek(here)
    return extra
