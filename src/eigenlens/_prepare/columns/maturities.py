"""Column names that lie on an axis, such as maturities or wavelengths."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Sequence

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._table.maturity_names import tenor
from eigenlens._text.messages import Message

SHAPE_NAMES = {"level": Message("level"), "slope": Message("slope"), "curvature": Message("curvature")}
SHAPE_MEANINGS = {"level": Message("yields up"), "slope": Message("steeper"), "curvature": Message("belly up")}
BP_IN_PERCENT = 100
_LEAST_PERCENT, _MOST_PERCENT = 0.25, 25
# A month may be written as 0.0833 of a year.
_SAME = 5e-4
_MOST_MATURITIES = 2000
_ON_AXIS = re.compile(r"(\D*)(\d+(?:[.,]\d+)?)\s*(\D*|cm-1)")
_SPECTRAL_UNIT = re.compile(r"(?i)(?<![a-z])(nm|[µμu]m|cm-1|cm⁻¹|1/cm|ppm|m/z|k?ev|[kmgt]?hz)(?![a-z])")
_FEWEST_WAVELENGTHS, _LONGEST_COUNT, _LEAST_WAVELENGTH, _YEARS = 30, 150, 100, (1700, 2100)
# Whole numbers without a unit may be sorted identifiers. So many, or so long, must be evenly spaced to be an axis.
_MOST_UNEVEN, _LONGEST_UNEVEN, _EVEN_SHARE = 30, 5, 0.8


def tenors(names: Sequence[Hashable], dated: bool) -> Array | None:
    """Each column's maturity in years, if all are maturities. Bare numbers count only in a dated table."""
    if isinstance(names, range) or not 2 <= len(names) <= _MOST_MATURITIES:
        return None
    years = []
    for name in names:
        if not (found := tenor(name, dated)) or found > 100:
            return None
        years.append(found)
    # 100m and 400m are races, and 1, 2, 3 may be no more than a count of the columns.
    in_metres = not dated and all(re.fullmatch(r"\d+ ?m", str(name)) for name in names)
    counting = all(str(name) == str(at) for at, name in enumerate(names, 1))
    return np.array(years) if len(set(years)) == len(years) and not in_metres and not counting else None


def same_maturity(typed: Hashable, names: Sequence[Hashable]) -> Hashable | None:
    """The one column that a plain maturity such as 5Y means."""
    years = tenor(typed, bare=False) if str(typed).strip()[:1].isdigit() else None
    return column_of_maturity(years, names) if years else None


def column_of_maturity(years: float, names: Sequence[Hashable]) -> Hashable | None:
    """None unless exactly one has it."""
    if len(names) > _MOST_MATURITIES:
        return None
    same = [name for name in names if math.isclose(tenor(name, bare=True) or 0, years, rel_tol=_SAME)]
    return same[0] if len(same) == 1 else None


def axis_positions(names: Sequence[Hashable]) -> tuple[Array, str] | None:
    """The numbers in names such as `900 nm`, and their unit, if they run one way."""
    if isinstance(names, range) or len(names) < 5 or not _ON_AXIS.fullmatch(str(names[0])):
        return None
    matches = [_ON_AXIS.fullmatch(str(name)) for name in names]
    parts = [match.groups() for match in matches if match]
    if len(parts) < len(names) or len({(before, after) for before, _, after in parts}) > 1:
        return None
    positions = np.array([float(number.replace(",", ".")) for _, number, _ in parts])
    steps, (before, _, unit) = np.diff(positions), parts[0]
    numbered = positions[0] <= 1 and (steps == 1).all() and not unit  # V1, V2, V3
    in_order = (steps > 0).all() or (steps < 0).all()
    if not in_order or numbered or (not unit and _are_identifiers([number for _, number, _ in parts], steps)):
        return None
    return positions, unit or before.strip("_ ")


def is_spectral_axis(positions: Array, unit: str) -> bool:
    """By its unit or, failing that, by having many points that are neither years nor a plain count."""
    if _SPECTRAL_UNIT.search(unit):
        return True
    whole = not (positions % 1).any()
    years = whole and _YEARS[0] <= positions.min() and positions.max() <= _YEARS[1]
    short_run = len(positions) < _LONGEST_COUNT and (np.abs(np.diff(positions)) == 1).all()
    counted = whole and (positions.min() < _LEAST_WAVELENGTH or short_run)
    return len(positions) >= _FEWEST_WAVELENGTHS and not years and not counted


def _are_identifiers(numbers: list[str], steps: Array) -> bool:
    if not all(map(str.isdecimal, numbers)) or (len(numbers) <= _MOST_UNEVEN and len(numbers[0]) <= _LONGEST_UNEVEN):
        return False
    near_usual = np.abs(np.log2(steps / np.median(steps))) < 1
    return bool(near_usual.mean() < _EVEN_SHARE)


def looks_like_percent(size: float) -> bool:
    """Whether yields whose largest typical value is `size` are in percent, and not fractions or basis points."""
    return _LEAST_PERCENT <= size <= _MOST_PERCENT
