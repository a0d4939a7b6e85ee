"""The files of SPSS, Stata and SAS, with what they declare: dates, value labels and the case weight."""

from __future__ import annotations

import codecs
import math
import re
import struct
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._text.notes import Note

# So many columns on one scale are the items of a questionnaire.
_FEWEST_ITEMS, _SHORTEST_SCALE = 3, 3
_CLOCK = re.compile(r"%-?tc[Hh]|(D?TIME|MTIME|TIMEAMPM|HHMM|TOD|(E|B|IS)8601TM)[\d.]*$")
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}
_SAS_DAYS = re.compile(
    r"(DATE|DAY|DDMM|MMDD|MMYY|YY|MON|WEEK|WORDDAT|JUL|QTR|YEAR|DOWNAME|NLDATE|(E|B|IS)8601DA)[A-Z]*[\d.]*"
)
_SAS_SECONDS = re.compile(r"(DATETIME|DATEAMPM|DT|MDYAMPM|NLDATM|(E|B|IS)8601D[NTZX])[A-Z]*[\d.]*")
_SPSS_SECONDS = re.compile(r"([AEJS]?DATE|DATETIME|QYR|MOYR|WKYR|YMDHMS)[\d.]*")


def statistical_frame(kind: str, path: Path, encoding: str | None) -> Any:
    import pyreadstat

    # The library takes iconv's names, which Python's own names for its codecs mostly are.
    reading = {"encoding": codecs.lookup(encoding).name.removesuffix("-sig").replace("_", "-")} if encoding else {}
    frame, about = getattr(pyreadstat, f"read_{kind}")(str(path), disable_datetime_conversion=True, **reading)
    for name, shown_as in about.original_variable_types.items():
        if frame[name].dtype.kind in "iuf" and shown_as:
            frame[name] = _dates_if_declared(kind, shown_as, frame[name].to_numpy())
    ratings = _label_categories(frame, about)
    template = "{names:list} {names:is a rating, and is|are ratings, and are} read by the numbers behind the labels."
    frame.attrs["notes"] = [Note("value_labels", template, names=ratings)] if ratings else []
    if kind == "sav" and (weights := _case_weight(path, about)) is not None:
        frame[weights] = frame[weights].astype(float).clip(lower=0).fillna(0)  # SPSS leaves such cases out
        frame.attrs["weights"] = weights
    return frame


def _dates_if_declared(kind: str, shown_as: str, numbers: Any) -> Any:
    """The library converts only the commonest formats, and some of those wrongly."""
    if _CLOCK.match(shown_as):
        times = np.datetime_as_string(_after("1960-01-01", numbers * (0.001 if kind == "dta" else 1.0)), "s")
        return np.array([None if time == "NaT" else time[11:] for time in times], object)
    if kind == "dta" and (found := re.match(r"%-?(?:t([cCdwmqhy])|d)", shown_as)):
        unit = found[1] or "d"
        if unit in "cCd":
            return _after("1960-01-01", numbers * (86_400.0 if unit == "d" else 0.001))
        if unit == "w":  # each year has 52 weeks, from 1 January
            return _after(_months(numbers // 52 * 12.0), numbers % 52 * 7 * 86_400.0)
        return _months((numbers - 1960.0) * 12 if unit == "y" else numbers * float(_STATA_MONTHS[unit]))
    if kind in ("sav", "por"):
        return _after("1582-10-14", numbers) if _SPSS_SECONDS.fullmatch(shown_as) else numbers
    if _SAS_SECONDS.fullmatch(shown_as):
        return _after("1960-01-01", numbers)
    return _after("1960-01-01", numbers * 86_400.0) if _SAS_DAYS.fullmatch(shown_as) else numbers


def _after(start: Any, seconds: Any) -> Any:
    return np.asarray(start, "M8[us]") + np.round(seconds * 1e3).astype("m8[ms]")


def _months(since_1960: Any) -> Any:
    return (np.datetime64("1960-01") + since_1960.astype("m8[M]")).astype("M8[us]")


def _label_categories(frame: Any, about: Any) -> list[str]:
    """A column whose every value has a label becomes a category, unless it is a rating. Returns the ratings."""
    scales = {
        name: _scale(labels, frame[name])
        for name, labels in about.variable_value_labels.items()
        if frame[name].dropna().isin(list(labels)).all()
    }
    same_labels, same_codes = Counter(tuple(s.items()) for s in scales.values()), Counter(map(tuple, scales.values()))
    ratings = []
    for name, scale in scales.items():
        measure = about.variable_measure.get(name)
        on_a_scale = frame[name].dtype.kind in "iuf" and (
            same_labels[tuple(scale.items())] >= _FEWEST_ITEMS
            or measure == "ordinal"
            or (measure == "scale" and len(scale) >= _SHORTEST_SCALE)  # it is SPSS's default, even for sex
            or (measure != "nominal" and len(scale) > _SHORTEST_SCALE and same_codes[tuple(scale)] >= _FEWEST_ITEMS)
        )
        if on_a_scale:
            ratings.append(name)
        else:
            frame[name] = frame[name].map(about.variable_value_labels[name]).astype("category")
    return ratings


def _scale(labels: dict[Any, str], cells: Any) -> dict[Any, str]:
    """The labels without those of unused codes that stand apart, as 9 for "Not applicable" does from 1 to 5."""
    kept = set(cells.dropna()) if cells.dtype.kind in "iuf" else set(labels)
    for _ in labels if cells.dtype.kind in "iuf" else ():
        kept |= {code for code in labels if not isinstance(code, str) and kept & {code - 1, code + 1}}
    return {code: labels[code] for code in sorted(kept, key=str)}


def _case_weight(path: Path, about: Any) -> str | None:
    """The header gives its place among a case's runs of eight bytes, from 1. The library does not pass that on."""
    with path.open("rb") as file:
        header = file.read(80)
    order = "<" if header[64] else ">"
    place = struct.unpack(f"{order}i", header[76:])[0] - 1
    for name in about.column_names:
        if not place:
            return str(name) if about.readstat_variable_types[name] != "string" else None
        text = re.fullmatch(r"A(\d+)", about.original_variable_types[name] or "")
        width = int(text[1]) if text else 8
        # A string of over 255 bytes is stored in segments of 256, each of which counts for 252.
        segments = (width - 1) // 252 if width > 255 else 0
        place -= 32 * segments + math.ceil((width - 252 * segments) / 8)
    return None
