"""How much a row resembles the one before it, or the other rows of its subject."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import Array

_FEWEST_DATED, _FEWEST_UNDATED = 10, 20
# Rows without dates may only be sorted, so they count as a series on stronger evidence: so large a correlation with
# the row before, and so many standard errors from zero.
_DATED, _UNDATED = (0.1, 2.0), (0.25, 3.0)
_DECAY_LAGS = 3
# A slow decay is measured over more lags, up to this part of the rows, until the correlation has fallen so far.
_LONGEST_LAG, _FALLEN = 0.1, 0.7
_LONG_BESIDE_GROUP = 0.125
# The jumps must take most of the memory. Many could follow any series, so the last must also dwarf the next.
_FEW_BLOCKS, _MOST_BLOCKS, _ROWS_A_BLOCK, _LEFT_BY_BLOCKS, _LAST_JUMP = 5, 30, 15, 0.4, 3


def less_level_means(values: Array, levels: Array) -> Array:
    """`levels` numbers each row's level from 0."""
    return values - level_means(values, levels, np.ones(len(values)))[levels]


def level_means(values: Array, levels: Array, weights: Array) -> Array:
    totals = np.bincount(levels, weights)
    sums = np.zeros((len(totals), values.shape[1]))
    np.add.at(sums, levels, values * weights[:, None])
    return sums / np.where(totals > 0, totals, 1.0)[:, None]


def autocorrelations(centred: Array, lags: int) -> Array:
    """(lags, columns), from a lag of 1; zeros for a column that does not vary."""
    if lags <= _DECAY_LAGS + 1:
        sums = np.array([(centred[lag:] * centred[: len(centred) - lag]).sum(axis=0) for lag in range(lags + 1)])
    else:
        sums = np.fft.irfft(np.abs(np.fft.rfft(centred, 2 * len(centred), axis=0)) ** 2, axis=0)[: lags + 1]
    return sums[1:] / np.where(sums[0] > 0, sums[0], np.inf)


def is_series(first: Array, standard_error: float, n_rows: int, dated: bool) -> Array:
    """Whether these correlations with the row before are large and sure enough to allow for."""
    least, errors = _DATED if dated else _UNDATED
    return (first > max(least, errors * standard_error)) & (n_rows >= (_FEWEST_DATED if dated else _FEWEST_UNDATED))


def slow_means(levels: Array) -> float:
    """How many means a column of groups adds to the overall one, counting each as far as its rows lie together."""
    shares = np.bincount(levels) / len(levels)
    agreement = (np.mean(levels[1:] == levels[:-1]) - shares @ shares) / max(1 - shares @ shares, 1e-9)
    return float((np.count_nonzero(shares) - 1) * max(agreement, 0.0))


def unbiased(correlation: Array, n_rows: int, means: float) -> Array:
    """Taking out the means of runs of rows makes an autocorrelation too small (Kendall, 1954)."""
    return np.clip((correlation + means / n_rows) / max(1 - (2 * means + 2) / n_rows, 0.5), 0, 1 - 1 / n_rows)


def common_memory(centred: Array, dated: bool, means: float = 1.0, known: float = 1.0) -> tuple[float, float]:
    """The `memory` of the columns on average; zeros if it is slight. Only the share `known` of the cells is no gap."""
    n_rows, lengths = len(centred), np.linalg.norm(centred, axis=0)
    unit = centred[:, lengths > 0] / lengths[lengths > 0]
    if n_rows < _FEWEST_DATED or not unit.size:
        return 0.0, 0.0
    standard_error = float(np.linalg.norm(unit.T @ unit)) / unit.shape[1] / n_rows**0.5
    if not is_series(autocorrelations(unit, 1).mean() / known + means / n_rows, standard_error / known, n_rows, dated):
        return 0.0, 0.0
    return memory(unit, means, known)


def inflation(found: tuple[float, float]) -> float:
    """How many times a correlation between two such series varies more than one of independent rows."""
    first, decay = found
    return 1 + 2 * first**2 / (1 - decay**2)


def outlasts_groups(found: tuple[float, float], n_rows: int, means: float) -> bool:
    """Whether the memory within groups is so long beside them that taking out their means has hidden much of it."""
    return found[0] > 0 and means / (1 - found[1]) > _LONG_BESIDE_GROUP * n_rows


def memory(centred: Array, means: float, known: float = 1.0) -> tuple[float, float]:
    """The columns' mean correlation at a lag of 1, and the factor by which it falls with each further lag.

    The two are equal in a first-order series. Noise on top of one lowers the first alone.
    """
    n_rows, span = len(centred), _DECAY_LAGS
    by_lag = autocorrelations(centred, max(int(_LONGEST_LAG * n_rows), span + 1)).mean(axis=1) / known

    def fall(span: int, shift: int) -> float:
        earlier = by_lag[:span].sum()
        return max(by_lag[shift : shift + span].sum() / earlier, 0.0) if earlier > 0 else 0.0

    decay = fall(span, 1)
    while 2 * span <= len(by_lag) and decay**span > _FALLEN:
        decay, span = fall(span, span) ** (1 / span), 2 * span
    first, decay = unbiased(np.array([by_lag[0], max(decay, by_lag[0])]), n_rows, means).tolist()
    return first, decay


def block_levels(centred: Array) -> Array | None:
    """Each row's block, if jumps in level explain the memory, as when kinds of row are listed in turn."""
    n_rows, places = len(centred), np.arange(len(centred))
    starts, levels, rest = [0, n_rows], np.zeros(n_rows, np.intp), centred

    def remembered(means: int) -> float:
        return float(unbiased(autocorrelations(rest, 1).sum() / max(rest.any(axis=0).sum(), 1), n_rows, means))

    def cut_gains() -> Array:
        """What a cut after each row takes from the sum of squares. The running sum is zero at the end of a block."""
        before, after = places + 1 - np.take(starts, levels), np.take(starts, levels + 1) - places - 1
        return (rest.cumsum(axis=0) ** 2).sum(axis=1) * (1 / before + 1 / np.maximum(after, 1)) * (after > 0)

    enough, gains = min(_UNDATED[0], _LEFT_BY_BLOCKS * remembered(1)), cut_gains()
    for means in range(2, min(_MOST_BLOCKS, n_rows // _ROWS_A_BLOCK) + 1):
        starts = sorted({*starts, int(gains.argmax()) + 1})
        levels = np.searchsorted(starts, places, side="right") - 1
        rest = centred - (np.add.reduceat(centred, starts[:-1]) / np.diff(starts)[:, None])[levels]
        gained, gains = gains.max(), cut_gains()
        if remembered(means) < enough and (means <= _FEW_BLOCKS or gained > _LAST_JUMP * gains.max()):
            return levels
    return None


def series_design_effect(
    scores: Array, residuals: Array, predictor: Array, fitted: int, dated: bool, known: bool
) -> Array:
    """How many times larger than for independent rows the sum of squares that chance gives `predictor` is.

    This is Bartlett's (1935) formula, by column of `scores`. They and `predictor` are centred. It has one column for a
    number or for each group. `fitted` counts what was fitted to get their `residuals`. If the rows are
    `known` to be a series, no further evidence of that is needed.
    """
    n_rows = len(residuals)
    if n_rows < _FEWEST_DATED:
        return np.ones(residuals.shape[1])
    series = known | is_series(autocorrelations(residuals, 1)[0] + 1 / n_rows, n_rows**-0.5, n_rows, dated)
    if not series.any():
        return np.ones(residuals.shape[1])
    varying = predictor[:, predictor.any(axis=0)]
    # Among the first rows of a sorted table, a group column may not change at all.
    own = autocorrelations(varying, n_rows - 1).mean(axis=1) if varying.size else np.ones(n_rows - 1)
    # A predictor that changes slowly takes as much from the residuals' memory as their mean does.
    means, lags = 1 + (fitted - 1) * max(own[0], 0.0), np.arange(n_rows - 1)
    between, total = np.ones((2, len(series)))
    for k in np.flatnonzero(series):
        first, decay = memory(residuals[:, [k]], means)
        if fitted > 2 and outlasts_groups((first, decay), n_rows, means):
            first, decay = max((first, decay), memory(scores[:, [k]], 1), key=inflation)
        model = first * decay**lags
        between[k] += 2 * own @ model
        total[k] -= 2 * (n_rows - 1 - lags) @ model / (n_rows * (n_rows - 1))
    return np.maximum(between / total, 1.0)


def intraclass_correlation(values: Array, subjects: Array) -> float:
    """The mean over the columns, each by one-way analysis of variance."""
    repeats, n_rows = np.bincount(subjects), len(values)
    total = ((values - values.mean(axis=0)) ** 2).sum(axis=0)
    if not 1 < len(repeats) < n_rows or not total.any():
        return 0.0
    within = (less_level_means(values, subjects) ** 2).sum(axis=0)[total > 0]
    between, within = (total[total > 0] - within) / (len(repeats) - 1), within / (n_rows - len(repeats))
    usual = (n_rows - repeats @ repeats / n_rows) / (len(repeats) - 1)
    found = float(np.clip(np.mean((between - within) / (between + (usual - 1) * within)), 0, 1))
    # With few subjects that is too small, by this much to second order in the logarithm of F.
    slope, (outer, inner) = (
        (1 - found) * (1 + (usual - 1) * found) / usual,
        (1 / (len(repeats) - 1), 1 / (n_rows - len(repeats))),
    )
    bend = slope * (2 * (usual - 1) * (1 - found) / usual - 1)
    return float(np.clip(found + slope * (outer - inner) - bend * (outer + inner), 0, 1))
