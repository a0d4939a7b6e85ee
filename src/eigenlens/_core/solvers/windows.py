"""Fits of every window of a series at once.

Consecutive windows share most of their rows. For a run of them the shared core is summarised once, and each window
adds the few rows on either side. Nothing is ever subtracted, so no digits are lost and no later row has any effect.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._core.blocks import Blocks, spans
from eigenlens._core.missing.imputation import Imputer, column_means, impute
from eigenlens._core.missing.many_at_once import filled_moments, filled_rows, padded_length
from eigenlens._core.solvers.decomposition import SolverOptions
from eigenlens._core.solvers.many_at_once import ManyMoments, decompose
from eigenlens._core.solvers.solve import signs, solve
from eigenlens._core.statistics.matching import best_matches
from eigenlens._core.statistics.moments import Moments, moments_of
from eigenlens._core.threads import thread_map, thread_spans
from eigenlens._errors import DataError

_BATCH_CELLS = 1 << 18
# Beyond this many columns, a solver that finds only a few components is quicker than batches of whole spectra.
_WIDEST_AT_ONCE = 100


@dataclass(frozen=True)
class Windows:
    length: int
    expanding: bool = False
    halflife: float | None = None
    drop: bool = False  # leave out incomplete rows, and do not estimate their gaps
    named: bool = False  # leave a column out of a window only if it has next to no values

    def start(self, number: int) -> int:
        """The first row of a window; its last is `number + length - 1`."""
        return 0 if self.expanding else number

    def decay(self, age: Array | int) -> Array:
        return 0.5 ** (np.asarray(age) / (self.halflife or np.inf))


@dataclass(frozen=True)
class WindowFits:
    """By window. The residuals are of the row that follows it."""

    solved: Array
    absent: Array  # (windows, columns)
    shares: Array  # (windows, components)
    directions: Array  # (windows, columns, components)
    residuals: Array  # (windows, columns)
    spreads: Array  # of the window's own residuals; NaN where the components leave none


def fit_windows(values: Array, weights: Array | None, windows: Windows, request: SolverOptions) -> WindowFits:
    n_rows, width = values.shape
    count, kept = n_rows - windows.length + 1, request.count or 1
    weights = np.ones(n_rows) if weights is None else weights
    gaps = _in_windows(np.isnan(values), windows)
    lengths = _in_windows(np.ones(n_rows, bool), windows)[:, None]
    absent = lengths - gaps < 2 if windows.named else 2 * gaps > lengths
    fits = WindowFits(
        np.zeros(count, bool),
        absent,
        np.zeros((count, kept)),
        np.zeros((count, width, kept)),
        *np.full((2, count, width), np.nan),
    )
    following = np.vstack([values[windows.length :], np.full(width, np.nan)])
    whole = (_in_windows(weights % 1 != 0, windows) == 0) & (windows.halflife is None)

    # A run is short enough that its core is most of each window, and its weights stay within a factor of two.
    run = int(max(1, min(windows.length // 2, _BATCH_CELLS // width**2, windows.halflife or np.inf)))
    known, batch = np.nan_to_num(values), run * max(1, _BATCH_CELLS // width**2 // run)

    def work(batches: slice) -> None:
        sums = _RunningSums(known, weights, windows, run)
        for span in spans(min(count, batches.stop * batch), batch, batches.start * batch):
            parts = [sums.of(part) for part in spans(span.stop, run, span.start)]
            totals, origins, offsets, scatters = (np.concatenate(part) for part in zip(*parts, strict=True))
            counts = np.where(whole[span], totals, lengths[span, 0])
            moments = ManyMoments(totals, counts, origins, offsets, scatters, absent[span])
            _record(fits, span, moments, request, following[span])

    gappy = ((gaps > 0) & ~absent).any(axis=1)
    if not gappy.all():
        batches = -(-count // batch)
        thread_map(work, thread_spans(batches, count * width**2 * 8, 1 if windows.expanding else None))
    fits.solved[gappy] = False
    if width <= _WIDEST_AT_ONCE:
        _solve_with_gaps(fits, np.flatnonzero(gappy), values, weights, following, windows, request)

    alone = ~fits.solved
    imputer = None
    for number in np.flatnonzero(alone).tolist():
        rows = slice(windows.start(number), number + windows.length)
        own = weights[rows] * windows.decay(np.arange(rows.stop - rows.start)[::-1])
        warm = imputer if number and alone[number - 1] and (absent[number] == absent[number - 1]).all() else None
        imputer = _solve_alone(fits, number, values[rows], own, following[number], windows.drop, request, warm)
    return fits


def _in_windows(flags: Array, windows: Windows) -> Array:
    """How many rows of each window are flagged."""
    totals = np.cumsum(flags, axis=0)
    counts = totals[windows.length - 1 :].copy()
    if not windows.expanding:
        counts[1:] -= totals[: len(counts) - 1]
    return counts


class _RunningSums:
    def __init__(self, values: Array, weights: Array, windows: Windows, run: int) -> None:
        self._values, self._weights, self._windows, self._run = values, weights, windows, run
        self._core: Moments | None = None  # of an expanding window, carried from one run to the next

    def of(self, span: slice) -> tuple[Array, Array, Array, Array]:
        """Total weight, mean as origin and offset, and scatter, for each window of one run."""
        windows, size = self._windows, span.stop - span.start
        end = span.start + windows.length  # just past the run's first window
        start = windows.start(span.start + self._run - 1) if self._core is None else end - self._run

        def rows(first: int, stop: int) -> tuple[Array, Array]:
            return self._values[first:stop], self._weights[first:stop] * windows.decay(end - 1 - np.arange(first, stop))

        core = moments_of(Blocks.of(*rows(start, end)))
        if windows.expanding:
            if self._core is not None:
                fade = float(windows.decay(self._run))
                core = replace(self._core, count=self._core.count * fade, scatter=self._core.scatter * fade).merge(core)
            self._core = core

        def terms(values: Array, weights: Array) -> Array:
            """Each row's weight, deviation and outer product, as one bordered matrix."""
            bordered = np.ones((len(values), values.shape[1] + 1))
            bordered[:, 1:] = values - core.origin - core.offset
            return (bordered * weights[:, None])[:, :, None] * bordered[:, None, :]

        sums = np.zeros((size, len(core.origin) + 1, len(core.origin) + 1))
        sums[1:] = np.cumsum(terms(*rows(end, end + size - 1)), axis=0)
        if not windows.expanding:
            earlier = np.cumsum(terms(*rows(span.start, start))[::-1], axis=0)[::-1][:size]
            sums[: len(earlier)] += earlier
        totals = core.count + sums[:, 0, 0]
        shifts = sums[:, 0, 1:] / np.where(totals > 0, totals, 1.0)[:, None]
        scatters = core.scatter + sums[:, 1:, 1:] - sums[:, 1:, :1] * shifts[:, None, :]
        return totals, np.broadcast_to(core.origin, shifts.shape), core.offset + shifts, scatters


def _record(
    fits: WindowFits, which: Array | slice, moments: ManyMoments, request: SolverOptions, following: Array
) -> None:
    """`following` is the row after each window."""
    found, kept, deviations = decompose(moments, request), request.count or 1, following - moments.origins
    values, leading, trailing = found.values, found.vectors[:, :, :kept], found.vectors[:, :, kept:]
    unknown = moments.absent | np.isnan(following)
    with np.errstate(all="ignore"):
        standardised = (filled_rows(deviations, found, moments, request) - found.centres) / found.scales
        standardised[moments.absent] = 0.0
        left = standardised - np.einsum("wpk,wk->wp", leading, np.einsum("wpk,wp->wk", leading, standardised))
        variances = np.einsum("wpk,wpk,wk->wp", trailing, trailing, values[:, kept:])
        fits.solved[which], fits.directions[which] = found.accurate, leading
        fits.shares[which] = values[:, :kept] / values.sum(axis=1, keepdims=True)
        fits.residuals[which] = np.where(unknown, np.nan, left * found.scales)
        fits.spreads[which] = np.where(variances > 1e-13 * values[:, :1], np.sqrt(variances) * found.scales, np.nan)


def _solve_with_gaps(
    fits: WindowFits,
    numbers: Array,
    values: Array,
    weights: Array,
    following: Array,
    windows: Windows,
    request: SolverOptions,
) -> None:
    """These windows, a batch at a time. Those that do not converge are left unsolved."""
    width, ends = values.shape[1], numbers + windows.length
    lengths = padded_length(ends) if windows.expanding else np.full(len(numbers), windows.length)
    batches = [
        (alike[span], length)
        for length in np.unique(lengths).tolist()
        for alike in [numbers[lengths == length]]
        for span in spans(len(alike), max(1, _BATCH_CELLS // (width * max(length, width))))
    ]

    def work(share: slice) -> None:
        for some, length in batches[share]:
            places = (some + windows.length - 1)[:, None] - np.arange(length)
            rows, own = values[places.clip(0)], weights[places.clip(0)] * windows.decay(np.arange(length))
            rows[places < 0] = np.nan
            moments, converged = filled_moments(rows, own, fits.absent[some], request, windows.drop)
            _record(fits, some, moments, request, following[some])
            fits.solved[some] &= converged

    thread_map(work, thread_spans(len(batches), int(lengths.sum()) * width))


def _solve_alone(
    fits: WindowFits,
    number: int,
    rows: Array,
    weights: Array,
    following: Array,
    drop: bool,
    request: SolverOptions,
    warm: Imputer | None,
) -> Imputer | None:
    """One window as `fit` would solve it. Returns its imputer, for the next window to start from."""
    present, kept = ~fits.absent[number], request.count or 1
    rows, following, imputer = rows[:, present], following[present], None
    if request.column_weights is not None:
        request = replace(request, column_weights=request.column_weights[present])
    fits.solved[number], fits.residuals[number], fits.spreads[number] = False, np.nan, np.nan
    usable = ~np.isnan(rows).any(axis=1) if drop else ~np.isnan(rows).all(axis=1)
    rows, weights = rows[usable], weights[usable]
    if min(len(rows) - 1, rows.shape[1]) < kept or not weights.any():
        return None
    blocks = Blocks.of(rows, weights / weights.mean() if (weights % 1).any() else weights)
    try:
        if np.isnan(rows).any():
            imputer = impute(blocks, request, kept, warm or column_means(blocks)).imputer
            blocks = blocks.map(imputer.fill)
        fitted = solve(blocks, request)
    except DataError:
        return None
    if fitted.rank < kept:
        return None
    scaling, vectors = fitted.scaling, fitted.vectors[:, :kept]
    fits.solved[number], fits.shares[number], fits.directions[number] = True, fitted.values[:kept] / fitted.total, 0.0
    fits.directions[number, present] = vectors
    filled = (imputer or Imputer.of(fitted, kept)).fill(following[None])[0]
    standardised = (filled - scaling.centre - scaling.remainder) / scaling.scale
    left = np.where(np.isnan(following), np.nan, standardised - vectors @ (standardised @ vectors))
    variances = scaling.variances - vectors**2 @ fitted.values[:kept]
    fits.residuals[number, present] = left * scaling.scale
    fits.spreads[number, present] = scaling.scale * np.sqrt(
        np.where(variances > 1e-13 * fitted.values[0], variances, np.nan)
    )
    return imputer


def track(shares: Array, directions: Array) -> tuple[Array, Array, Array, Array]:
    """Follow each component from window to window: shares, directions, degrees turned, and where the order changed."""
    count, _, kept = directions.shape
    overlaps = np.abs(directions[:-1].mT @ directions[1:])
    order, swaps = np.tile(np.arange(kept), (count, 1)), np.zeros(count, bool)
    for step in np.flatnonzero((np.einsum("wii->wi", overlaps) ** 2 <= 0.5).any(axis=1)).tolist():
        successor = best_matches(overlaps[step])
        swaps[step + 1] = (successor != np.arange(kept)).any()
        if swaps[step + 1]:
            order[step + 1 :] = successor[order[step]]
    directions = np.take_along_axis(directions, order[:, None, :], axis=2)
    flips = np.where(np.einsum("wpk,wpk->wk", directions[:-1], directions[1:]) < 0, -1.0, 1.0)
    directions *= np.cumprod(np.vstack([signs(directions[0]), flips]), axis=0)[:, None, :]
    # The chord gives small angles exactly, where the arc cosine would not.
    chords = np.linalg.norm(np.diff(directions, axis=0, prepend=directions[:1]), axis=1)
    return np.take_along_axis(shares, order, axis=1), directions, np.degrees(2 * np.arcsin(chords / 2)), swaps
