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
from eigenlens._text.advice import option
from eigenlens._text.wording import byte_size, clipped

_FIRST_PIECE = 1 << 20
_LAST_PIECE = 1 << 16
_LONGEST_ROW = 64_000_000
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_WORD = re.compile(rb"[0-9@-\xff]+")  # no encoding has other bytes within a letter
_CONTROL_CODES = re.compile(rb"[\x01-\x08]")  # which, with a zero byte, mark a file as binary
# So many bytes are searched for a first letter beyond ASCII.
_SEARCHED = 64 << 20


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
    """What a byte-order mark declares, or else the library's guess from the first lines that are not plain ASCII."""
    with _opened(path, origin) as (contents, _):
        while (block := contents.read(_FIRST_PIECE) + contents.readline(_FIRST_PIECE)).isascii() and b"\0" not in block:
            if not block or contents.tell() > _SEARCHED:
                return for_ascii
    if declared := next((name for mark, name in _MARKS.items() if block.startswith(mark)), None):
        return declared
    if b"\0" in block and (_CONTROL_CODES.search(block) or 4 * block.count(0) > len(block)):
        raise DataError(
            f"{origin} is neither text nor a kind of file that can be read.\nSave its table as CSV, in UTF-8, or as a"
            " workbook or Parquet."
        )
    return _guessed_encoding(block)


def _guessed_encoding(block: bytes) -> str:
    import chardet

    # A table is mostly numbers, which would drown the few words that tell.
    words = b" ".join(word for word in dict.fromkeys(_WORD.findall(block)) if not word.isascii())
    words = words.replace(codecs.BOM_UTF8, b"")  # of a file that was joined on
    guesses = chardet.detect_all(
        words, ignore_threshold=True, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    # Few letters fit many code pages, of which the Western one is by far the commonest.
    best = max(guesses, key=lambda guess: guess["confidence"] * (2 if guess["encoding"] == "Windows-1252" else 1))
    return codecs.lookup(best["encoding"] or "utf-8").name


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
            f"{option('encoding', clipped(encoding))} is not known. Usual ones are utf-8, utf-16, cp1252, gbk, big5 or"
            " shift-jis."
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
                    other = _guessed_encoding(block[: block.rfind(b"\n") + 1] or block)
                    raise DataError(
                        f"{origin} is not {encoding} text throughout.\nPass {option('encoding')}, such as cp1252, gbk"
                        " or big5.",
                        options={} if other == codec.name else {"encoding": other},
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
