"""How far each row stands out along its worst direction (Stahel, 1981; Donoho, 1982), which no cluster can mask."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import Array

# For normal data, these turn the median and the mean of the absolute deviations into the standard deviation.
_PER_MEDIAN_DEVIATION, _PER_MEAN_DEVIATION = 1.4826, 1.2533
_ROW_DIRECTIONS, _MOST_AXES = 250, 60
# With fewer rows than this for each axis, chance alone makes some direction lopsided.
_ROWS_PER_SKEWED_AXIS = 10
_SKEW_STARTS, _SKEW_STEPS = 20, 10
_ROUNDS = 3
# Relative to the widest, a spread under this is rounding.
_FLAT = 1e-7


def centres_and_spreads(values: Array) -> tuple[Array, Array]:
    """Of each column, from medians. Gaps are passed over. A column that is mostly one value has its mean deviation."""
    gappy = np.isnan(values).any()
    median, mean = (np.nanmedian, np.nanmean) if gappy else (np.median, np.mean)
    by_column = np.ascontiguousarray(values.T)
    centres = median(by_column, axis=1)
    deviations = np.abs(by_column - centres[:, None])
    typical = _PER_MEDIAN_DEVIATION * median(deviations, axis=1)
    return centres, np.where(typical > 0, typical, _PER_MEAN_DEVIATION * mean(deviations, axis=1))


def least_outlying(rows: Array, count: int) -> Array:
    """The positions of so many rows, the most central first. `rows` are measured from their columns' medians.

    Gross outliers can hide the direction of lesser ones, so the directions are sought again among the central rows.
    """
    outlyingness, central = _towards_rows(rows), np.arange(len(rows))
    for _ in range(_ROUNDS):
        outlyingness = np.maximum(outlyingness, _worst(rows @ _telling_directions(rows[central])))
        central = np.argsort(outlyingness, kind="stable")[:count]
    return central


def _worst(projections: Array) -> Array:
    centres, spreads = centres_and_spreads(projections)
    varying = spreads > _FLAT * spreads.max(initial=0.0)
    return (np.abs(projections[:, varying] - centres[varying]) / spreads[varying]).max(axis=1, initial=0.0)


def _towards_rows(rows: Array) -> Array:
    """Along the directions from the centre to some rows, chosen by their length so that row order cannot matter."""
    lengths = np.linalg.norm(rows, axis=1)
    by_length = np.argsort(lengths)[np.count_nonzero(lengths == 0) :]
    chosen = by_length[:: len(by_length) // _ROW_DIRECTIONS + 1]
    projections = rows @ (rows[chosen] / lengths[chosen, None]).T
    # In many dimensions, every row stands out along its own direction.
    projections[chosen, np.arange(len(chosen))] = 0.0
    return _worst(projections)


def _telling_directions(rows: Array) -> Array:
    """The principal axes, and the directions in which the rows are most lopsided, as a cluster makes them."""
    centred = rows - rows.mean(axis=0)
    squares, axes = np.linalg.eigh(centred.T @ centred)
    count = min(_MOST_AXES, int(np.count_nonzero(squares > _FLAT**2 * squares[-1])))
    squares, axes = squares[::-1][:count], axes[:, ::-1][:, :count]
    whitening = (axes / np.sqrt(squares))[:, : len(rows) // _ROWS_PER_SKEWED_AXIS]
    if not whitening.size:
        return axes
    white = centred @ whitening
    skewed = white[np.argsort(-np.linalg.norm(white, axis=1))[:: len(white) // _SKEW_STARTS + 1]].T
    for _ in range(_SKEW_STEPS):  # Hyvärinen's (1999) fixed point, for the third moment
        skewed = _unit(white.T @ (white @ skewed) ** 2)
    return np.hstack([axes, _unit(whitening @ skewed)])


def _unit(columns: Array) -> Array:
    lengths = np.linalg.norm(columns, axis=0)
    return columns / np.where(lengths > 0, lengths, 1.0)
