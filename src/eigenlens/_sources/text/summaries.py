"""Rows of totals, means and the like at the foot of a table. A name is not enough: the values must bear it out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from eigenlens._sources.table import Array

TOTAL = r"((grand |sub)?totals?|sums?|summe|(ins)?gesamt|合[计計]|[总總][计計])"
_NAMES = {
    "total": TOTAL,
    "mean": r"mean|average|avg|平均值?",
    "median": r"median",
    "least": r"min(imum)?",
    "most": r"max(imum)?",
    "range": r"range",
    "deviation": r"std\.?( ?dev\.?)?|stdev|standard deviation|sd",
    "variance": r"variance",
    "error": r"sem?",
    "variation": r"cv|rsd",
    "count": r"n|count",
    "share": r"share",  # which cannot be checked, and so counts only below one that can
}
# Published totals are of unrounded figures, and often a little off.
_SLACK = 0.01
_EXACT = 1e-6
_MOST_DECIMALS = 12


def statistic_named(label: str) -> str | None:
    for kind, pattern in _NAMES.items():
        if re.fullmatch(rf"(?i)({pattern})( \(.*\))?:?", label):
            return kind
    return None


def bears_out(kind: str | None, row: Array, above: Callable[[], Iterable[Array]]) -> bool:
    """Whether `row` is that statistic of the rows above it, which come in blocks. None is a total without a name."""
    filled = ~np.isnan(row)
    row = row[filled]
    with np.errstate(all="ignore"):
        tally = _Tally.of((block[:, filled] for block in above()), row)
        if not len(row) or tally.count.max() < (2 if kind else 3):
            return False
        if kind is None:
            return bool(np.count_nonzero(row) > 1 and np.allclose(row, tally.total, rtol=_EXACT, atol=0))
        if kind == "total":  # rates and prices are averaged in such a row, or left as anything
            sums, means = _near(row, tally.total), _near(row, tally.mean)
            return bool(means.all() or (sums.any() and 2 * (sums | means).sum() >= len(row)))
        if kind in ("least", "most", "count"):
            return bool(_near(row, getattr(tally, kind), slack=0).all())
        return bool(3 * tally.agreement(kind, row).sum() >= 2 * len(row))


def last_digit(numbers: Array) -> Array:
    """The place value of each number's last decimal; 1 for a whole number."""
    units = 10.0 ** -np.arange(_MOST_DECIMALS + 1)
    scaled = numbers[..., None] / units
    whole = np.abs(scaled - np.round(scaled)) <= 1e-13 * np.abs(scaled)
    return np.where(whole.any(axis=-1), units[whole.argmax(axis=-1)], 0.0)


def _near(row: Array, expected: Array, slack: float = _SLACK) -> Array:
    return np.abs(row - expected) <= np.maximum(slack * np.abs(expected), (0.5 + _EXACT) * last_digit(row))


@dataclass
class _Tally:
    """By column. Sums are taken about the row that is being judged."""

    origin: Array
    count: Array
    offsets: Array
    squares: Array
    least: Array
    most: Array
    below: Array
    beyond: Array

    @classmethod
    def of(cls, blocks: Iterable[Array], row: Array) -> _Tally:
        count, offsets, squares, below, beyond = np.zeros((5, len(row)))
        least, most, margin = np.full(len(row), np.inf), np.full(len(row), -np.inf), last_digit(row) / 2
        for block in blocks:
            count += (~np.isnan(block)).sum(axis=0)
            offsets += np.nansum(block - row, axis=0)
            squares += np.nansum((block - row) ** 2, axis=0)
            below += (block < row - margin).sum(axis=0)
            beyond += (block > row + margin).sum(axis=0)
            least = np.fmin(least, np.fmin.reduce(block, initial=np.inf))
            most = np.fmax(most, np.fmax.reduce(block, initial=-np.inf))
        return cls(row, count, offsets, squares, least, most, below, beyond)

    @property
    def total(self) -> Array:
        return self.offsets + self.count * self.origin

    @property
    def mean(self) -> Array:
        return self.total / self.count

    def agreement(self, kind: str, row: Array) -> Array:
        if kind == "median":
            return 2 * np.maximum(self.below, self.beyond) <= self.count
        # Either divisor is in use, and a coefficient of variation may be in percent.
        variances = [(self.squares - self.offsets**2 / self.count) / (self.count - lost) for lost in (0, 1)]
        deviations = np.sqrt(variances)
        readings: dict[str, Iterable[Array]] = {
            "mean": [self.mean],
            "range": [self.most - self.least],
            "deviation": deviations,
            "variance": variances,
            "error": deviations / np.sqrt(self.count),
            "variation": [*(deviations / self.mean), *(100 * deviations / self.mean)],
        }
        return np.any([np.zeros(len(row), bool), *(_near(row, value) for value in readings.get(kind, ()))], axis=0)
