"""Leaving out the lines that `skip_rows` names."""

from __future__ import annotations

import math
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from eigenlens._sources.grid.cells.classify import Row, shown
from eigenlens._sources.read_options import Skip
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note


class RowSkipper:
    def __init__(self, skips: Sequence[Skip], origin: str) -> None:
        self._skips, self._origin = skips, origin
        self._checksums: dict[Skip, int] = {}  # of the first row that each has met

    def touches(self, first: int, last: int) -> bool:
        return any(skip.first <= last and first <= _end(skip) for skip in self._skips if self._applies(skip, True))

    def skips_all_from(self, line: int) -> bool:
        return any(skip.last is None and skip.first <= line and self._applies(skip) for skip in self._skips)

    def kept(self, rows: list[Row], lines: list[int]) -> tuple[list[Row], list[int]]:
        dropped: set[int] = set()
        for skip in self._skips:
            if run := range(bisect_left(lines, skip.first), bisect_right(lines, _end(skip))):
                text = "\t".join(filter(None, map(shown, rows[run[0]])))
                self._checksums.setdefault(skip, zlib.crc32(text.encode()))
                dropped.update(run if self._applies(skip) else ())
        if not dropped:
            return rows, lines
        kept = [at for at in range(len(rows)) if at not in dropped]
        return [rows[at] for at in kept], [lines[at] for at in kept]

    @property
    def applied(self) -> tuple[Skip, ...]:
        """Those that have left out a row, each tied to what it found there."""
        return tuple(skip._replace(checksum=self._checksums[skip]) for skip in self._skips if self._applies(skip))

    @property
    def notes(self) -> list[Note]:
        skips = sorted({skip._replace(checksum=None) for skip in self.applied}, key=_start)
        unlike = sorted({skip._replace(checksum=None) for skip in self._checksums} - set(skips), key=_start)
        notes = []
        if skips:
            template = "Skipped {rows} of {origin}, by `skip_rows`."
            notes.append(Note("skipped_rows", template, rows=_worded(skips), origin=self._origin))
        if unlike:
            template = (
                "The model was fitted without {rows} of its file. {origin} has other cells there, which were kept."
            )
            notes.append(Note("skipped_rows", template, rows=_worded(unlike), origin=self._origin))
        return notes

    def _applies(self, skip: Skip, if_unmet: bool = False) -> bool:
        return skip.checksum in (None, self._checksums[skip]) if skip in self._checksums else if_unmet


def _worded(skips: list[Skip]) -> Message:
    one = len(skips) == 1 and skips[0].first == skips[0].last
    return Message("row {runs:list}" if one else "rows {runs:list}", runs=list(map(_run, skips)))


def _run(skip: Skip) -> Message:
    template = (
        "{first} to the end" if skip.last is None else "{first}" if skip.last == skip.first else "{first} to {last}"
    )
    return Message(template, first=skip.first, last=skip.last)


def _start(skip: Skip) -> int:
    return skip.first


def _end(skip: Skip) -> float:
    return math.inf if skip.last is None else skip.last
