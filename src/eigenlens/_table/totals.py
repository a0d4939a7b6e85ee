"""The one detector of totals, means and the like. A name is not enough: the values must bear it out.

It speaks of rows. The checks of columns give it the table turned over.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from eigenlens._table.last_digit import last_digit
from eigenlens._table.table import Array

_NAMES = {
    "total": r"(grand |sub-?)?totals?|sums?|summe|(ins)?gesamt|[合总總小][计計]|总[分和]",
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

_ANY_NAME = re.compile("(?i)(?:" + "|".join(f"(?P<{kind}>{name})" for kind, name in _NAMES.items()) + r")( \(.*\))?:?")
# Published totals are of unrounded figures, and often a little off.
_SLACK = 0.01
_EXACT = 1e-6
# Sums are looked for among so many of the largest rows. They may be off by this share, as published figures are.
_LARGEST_ROWS, _UNNAMED_SLACK = 100, 0.002
_SUMMED_COLUMNS = 0.6  # rates and ratios do not add up
_CHANCE, _MOST_COLUMNS = 1e-4, 200


def statistic_named(label: str) -> str | None:
    found = _ANY_NAME.fullmatch(label)
    return next(kind for kind, text in found.groupdict().items() if text) if found else None


def statistic_mentioned(label: str) -> str | None:
    """As in "Desk total" or "MeanScore"."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label))
    return next((kind for kind in map(statistic_named, words) if kind in ("total", "mean")), None)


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


def sums_among(values: Array, share: float = _SUMMED_COLUMNS) -> tuple[list[int], list[int]]:
    """The rows that add up others in this share of the columns, and the further sums that those leave out."""
    values = np.nan_to_num(values[:, :_MOST_COLUMNS])
    values = values[:, np.ptp(values, axis=0) > 0]
    if values.shape[1] < 2:
        return [], []
    sums, larger = _sums_of_all_smaller_rows(values, share)
    sums = sorted({*sums, *_sums_of_neighbours(values, share)})
    return sums, [row for row in larger if row not in sums]


def is_mean_of(row: Array, others: Array, tries: int) -> bool:
    """For a row that no name vouches for."""
    known = np.ma.masked_invalid(others)
    means, spread = known.mean(axis=0).filled(np.nan), known.std(axis=0).filled(0)
    rounding = last_digit(row) + 1e-9 * np.abs(row)
    return bool((np.abs(means - row) <= rounding).all() and np.minimum(rounding / spread, 1).prod() * tries < _CHANCE)


def _sums_of_all_smaller_rows(values: Array, share: float) -> tuple[list[int], list[int]]:
    """A row such as World, and the rows such as Europe that it leaves out since they are sums too."""
    size = np.abs(values) @ (1 / np.abs(values).mean(axis=0))
    largest = np.argsort(-size)[: min(_LARGEST_ROWS, len(values) // 3)].tolist()
    top, total = largest[0], values.sum(axis=0)
    # The other sums are the next largest rows, or else one or two among the large ones.
    choices = [largest[1:count] for count in range(1, len(largest) + 1)]
    choices += [list(rows) for count in (1, 2) for rows in combinations(largest[1:], count)]
    pairs = np.array(choices[2 * len(largest) - 1 :], np.intp).reshape(-1, 2)
    sums = [values[others].sum(axis=0) for others in choices[: len(choices) - len(pairs)]]
    rests = total - values[top] - np.vstack([*sums, values[pairs[:, 0]] + values[pairs[:, 1]]])
    matches = np.flatnonzero(_adds_up(values[top], rests, values, len(choices), share))
    return ([top], choices[matches[0]]) if len(matches) else ([], [])


def _sums_of_neighbours(values: Array, share: float) -> list[int]:
    """Subtotals, below or above their rows. One column of positive numbers tells where each run must start."""
    positive = np.flatnonzero((values >= 0).all(axis=0))
    if not len(positive):
        return []
    key, found = positive[np.argmax(values[:, positive].max(axis=0) / values[:, positive].mean(axis=0))], []
    for order in (np.arange(len(values)), np.arange(len(values))[::-1]):
        rows = values[order]
        running = np.vstack([np.zeros(values.shape[1]), rows.cumsum(axis=0)])
        filled = np.concatenate([[0], np.cumsum(rows[:, key] > 0)])
        wanted = running[:-1, key] - rows[:, key]
        after = np.minimum(np.searchsorted(running[:, key], wanted), len(rows))
        for starts in (after, np.maximum(after - 1, 0)):
            misses = np.abs(running[starts, key] - wanted)
            ends = np.flatnonzero((filled[:-1] - filled[starts] >= 2) & (misses <= _allowed_miss(rows, values, key)))
            sums = running[ends] - running[starts[ends]]
            found += order[ends[_adds_up(rows[ends], sums, values, 4 * len(rows), share)]].tolist()
    return found


def _digits(values: Array) -> Array:
    return last_digit(values[:_LARGEST_ROWS]).min(axis=0)


def _allowed_miss(rows: Array, values: Array, columns: int | slice = slice(None)) -> Array:
    """Whole numbers are counts, and are not rounded."""
    digit = _digits(values)[columns]
    return _UNNAMED_SLACK * np.abs(rows[..., columns]) + np.where(digit < 1, 2 * digit, 0)


def _adds_up(rows: Array, sums: Array, values: Array, tries: int, share: float) -> Array:
    """Whether most columns agree, and more closely than chance would bring about in so many tries."""
    misses = np.abs(sums - rows)
    agree = (misses <= _allowed_miss(rows, values)) & (rows != 0)
    mostly_agree = agree.mean(axis=-1) >= share
    if not mostly_agree.any():
        return np.zeros(len(sums), bool)
    # Two unrelated numbers of this size differ by a good part of it, unless the column hardly varies.
    # Two small counts are equal at most about half of the time.
    usual_miss = np.maximum(np.minimum(np.abs(rows) / 4, 2 * values.std(axis=0)), 2 * (_digits(values) == 1))
    luck = np.where(agree, np.minimum((2 * misses + _digits(values)) / usual_miss, 1), 1).prod(axis=-1)
    return mostly_agree & (luck * tries < _CHANCE)
