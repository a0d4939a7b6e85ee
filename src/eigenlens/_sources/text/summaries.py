"""Rows of totals, means and the like at the foot of a table. A name is not enough: the values must bear it out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np

from eigenlens._sources.rounding import last_digit
from eigenlens._sources.table import Array

# Reads again the numbers of all the batches before the last.
Earlier = Callable[[], Iterable[Array]]

TOTAL = r"((grand |sub)?totals?|sums?|summe|(ins)?gesamt|合[计計]|[总總][计計])"
_NAMES = {
    "total": TOTAL,
    "mean": r"mean|average|avg|mittelwert|moyenne|平均[值分数]?|均值",
    "median": r"median",
    "least": r"min(imum)?",
    "most": r"max(imum)?",
    "range": r"range",
    "deviation": r"std\.?( ?dev\.?)?|stdev|standard deviation|sd|standardabweichung|écart[- ]type|标准差",
    "variance": r"variance",
    "error": r"sem?",
    "variation": r"%? ?(cv|rsd) ?%?",
    "count": r"n|count",
    "share": r"share",  # which cannot be checked, and so counts only below one that can
}
# Published totals are of unrounded figures, and often a little off.
_SLACK = 0.01
_EXACT = 1e-6


class SummaryFinder:
    """Remembers its verdicts, since each may take a pass over the file."""

    def __init__(self) -> None:
        self._verdicts: dict[int, bool] = {}
        self._largest_at_first: Array | float = 0.0

    def see_first(self, values: Array) -> None:
        self._largest_at_first = _largest(values)

    def first_among(
        self, candidates: Mapping[int, str | None], values: Array, lines: list[int], earlier: Earlier | None
    ) -> int | None:
        """The position of the first that is borne out. Whatever follows a summary is one too."""
        for line in (line for line in candidates if line in lines):
            kind, row, above = candidates[line], values[lines.index(line)], values[: lines.index(line)]
            if line not in self._verdicts and (kind or earlier is None or self._could_be_total(row, above)):
                self._verdicts[line] = bears_out(kind, row, chain(earlier() if earlier else (), [above]))
            if self._verdicts.get(line):
                return len(above)
        return None

    def _could_be_total(self, row: Array, above: Array) -> bool:
        """Many tables end in a row without words, and a long file should not be read again for that."""
        larger = np.abs(row) > np.fmax(self._largest_at_first, _largest(above))
        return bool(2 * larger.sum() > (~np.isnan(row)).sum())


def _largest(values: Array) -> Array:
    return np.fmax.reduce(np.abs(values), initial=0)


def statistic_named(label: str) -> str | None:
    for kind, pattern in _NAMES.items():
        if re.fullmatch(rf"(?i)({pattern})( \(.*\))?:?", label):
            return kind
    return None


def bears_out(kind: str | None, row: Array, above: Iterable[Array]) -> bool:
    """Whether `row` is that statistic of the rows above it, which come in blocks. None is a total without a name."""
    filled = ~np.isnan(row)
    row = row[filled]
    with np.errstate(all="ignore"):
        tally = _Tally.of((block[:, filled] for block in above), row)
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
        agrees = np.zeros(len(row), bool)
        for expected in readings.get(kind, ()):
            # Any small spread rounds to 0, so a row of zeros and ones for Sweden would pass for standard errors.
            telling = kind == "mean" or np.abs(row - expected) <= np.abs(expected) / 4
            agrees |= _near(row, expected) & telling
        return agrees
