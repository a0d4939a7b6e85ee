"""How a table's cells were written, as far as they showed it."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Habits:
    """A model keeps those of the fitted table. They decide whatever the cells of a new one leave open."""

    decimal: str | None = None  # the other mark parts the thousands
    separator: str | None = None  # which that mark went with
    date_order: str | None = None  # such as "d/m/y"
    utc_offset: int | None = None  # in seconds; the largest, if the clock changed
    interval: float | None = None  # the seconds between rows, if they were evenly spaced


NO_HABITS = Habits()
