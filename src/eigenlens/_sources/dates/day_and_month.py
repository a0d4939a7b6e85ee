"""Whether the day, the month or the year comes first. The whole column decides."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np

from eigenlens._errors import Fault
from eigenlens._sources.dates.spellings import assembled
from eigenlens._table.habits import Habits
from eigenlens._table.intervals import keeps_interval, seconds_between
from eigenlens._table.table import Array
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note
from eigenlens._text.wording import quoted

_SAID = {"m": Message("month first"), "d": Message("day first"), "y": Message("year first")}


@dataclass(frozen=True)
class Dates:
    values: Array  # datetime64, as the clock on the wall showed them; NaT where the cell is empty
    guess: Note | None = None  # what was assumed
    # Why the rows cannot be put in order. It matters only to a fit that needs the order.
    fault: Fault | None = None
    order: str | None = None  # such as "d/m/y", where it made a difference
    offsets: Array | None = None  # from UTC, if the cells have a zone


@dataclass(frozen=True)
class Cell:
    text: str
    place: str

    @property
    def mark(self) -> str:
        return re.sub(r"[^-/.]", "", self.text)[:1]

    def format(self, order: str) -> str:
        year = "%Y" if re.search(r"\d{4}", self.text) else "%y"
        return self.mark.join(year if part == "y" else f"%{part}" for part in order) + _clock_format(self.text)


def in_likeliest_order(fields: dict[str, Array], example: Cell, habits: Habits) -> Dates:
    """`example` is a cell whose first two numbers could each be the day."""
    readings = {"mdy": assembled(fields, "first", "next"), "dmy": assembled(fields, "next", "first")}
    if (fields["year"] < 100).any():
        readings["ymd"] = assembled(fields | {"year": fields["first"], "first": fields["year"]}, "next", "first")
    fewest = min(np.isnat(dates).sum() for dates in readings.values())
    possible = {order: dates for order, dates in readings.items() if np.isnat(dates).sum() == fewest}
    habit = next((order for order in possible if example.mark.join(order) == habits.date_order), None)
    if habit is not None and len(possible) > 1:
        return _by_habit(possible, habit, example, habits.interval)
    year_first = possible.pop("ymd", None)
    if not possible:
        return Dates(readings["ymd"], _year_note(example, _SAID["y"]), order=example.mark.join("ymd"))
    if len(possible) == 1:
        ((order, dates),) = possible.items()
        found = Dates(dates, order=example.mark.join(order))
    elif np.array_equal(possible["mdy"], possible["dmy"], equal_nan=True):
        found = Dates(possible["mdy"])
    else:
        found = _by_steps(possible, example, habits)
    return found if year_first is None or found.fault else _or_year_first(found, year_first, example)


def in_order(dates: Array) -> bool:
    steps = np.diff(dates[~np.isnat(dates)].astype(np.int64))
    return bool((steps >= 0).all() or (steps <= 0).all())


def _by_habit(possible: dict[str, Array], habit: str, example: Cell, interval: float | None) -> Dates:
    """As in the fit, unless only another reading has its interval."""
    dates = possible[habit]
    if interval and not keeps_interval(dates, interval):
        for order in (order for order, other in possible.items() if keeps_interval(other, interval)):
            cause = f"{quoted(example.text)} could be read two ways, and in the model's the rows have another interval."
            advice = " or ".join(option("date_format", example.format(each)) for each in (order, habit))
            fault = Fault(f"{example.place}: {cause}\nPass {advice}.", {"date_format": example.format(order)})
            return Dates(dates, fault=fault)
    template = "Dates such as {example:quoted} were read with the {order}, as the earlier ones were."
    note = Note("date_order", template, example=example.text, order=_SAID[habit[0]])
    return Dates(dates, note, order=example.mark.join(habit))


def _by_steps(possible: dict[str, Array], example: Cell, habits: Habits) -> Dates:
    """The reading in which the file is in order, at even steps."""
    customary = "dmy" if example.mark == "." or (habits.date_order or "").startswith("d") else "mdy"

    def disorder(order: str) -> tuple[bool, bool, float, bool]:
        dates, steps = possible[order], seconds_between(possible[order])
        other_interval = bool(habits.interval and not keeps_interval(dates, habits.interval))
        unevenness = round(steps.max() / steps.min()) if len(steps) else 1
        return not in_order(dates), other_interval, unevenness, order != customary

    taken, other = sorted(possible, key=disorder)
    same_order = np.array_equal(possible[taken].argsort(kind="stable"), possible[other].argsort(kind="stable"))
    if not in_order(possible[taken]) and not same_order:
        cause = f"{quoted(example.text)} could have the day or the month first, and the dates sort both ways."
        advice = " or ".join(option("date_format", example.format(order)) for order in ("dmy", "mdy"))
        likelier = example.format("mdy" if example.mark == "/" else "dmy")
        return Dates(
            possible["mdy"], fault=Fault(f"{example.place}: {cause}\nPass {advice}.", {"date_format": likelier})
        )
    guess = Note(
        "date_order",
        "Dates such as {example:quoted} were read with the {order}; {flag:option} reads them the other way.",
        example=example.text,
        order=_SAID[taken[0]],
        flag={"date_format": example.format(other)},
    )
    return Dates(possible[taken], guess, order=example.mark.join(taken))


def _or_year_first(found: Dates, other: Array, example: Cell) -> Dates:
    """24-01-15 may start with its year."""
    if not in_order(other):
        return found
    shorter = np.nanmax(other) - np.nanmin(other) < np.nanmax(found.values) - np.nanmin(found.values)
    if in_order(found.values) and not (example.mark == "-" and shorter):
        return replace(found, guess=found.guess or _year_note(example, Message("year last")))
    return Dates(other, _year_note(example, _SAID["y"]), order=example.mark.join("ymd"))


def _year_note(example: Cell, order: Message) -> Note:
    template = "Dates such as {example:quoted} were read with the {order}; `date_format` overrides that."
    return Note("date_order", template, example=example.text, order=order)


def _clock_format(example: str) -> str:
    time = re.search(r" \d\d?:\d\d(:\d\d)?( [AaPp][Mm])?$", example)
    if time is None:
        return ""
    return (" %I:%M" if time[2] else " %H:%M") + (":%S" if time[1] else "") + (" %p" if time[2] else "")
