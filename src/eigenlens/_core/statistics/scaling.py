"""How columns are centred and scaled, decided from their moments."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from eigenlens._core.backend import EPS, Array, Matrix, to_host
from eigenlens._core.statistics.moments import Moments
from eigenlens._errors import DataError
from eigenlens._text.wording import counted

# Whether columns are divided by their standard deviation, or by its root.
Scaled = bool | Literal["pareto"]
# "auto" standardises when standard deviations differ by more than this factor.
UNLIKE_SPREADS = 2.0
# Outside these sums of squares, the solvers' own squares and error terms would overflow or underflow.
_SQUARES_RANGE = (1e-140, 1e140)
# Columns plainly share a unit if there are so many, and if the middle nine tenths of their spreads are so alike.
_FEWEST_SHARING, _SHARING_SPREADS = 32, 10.0
# Among those, a column that varies this much less than the median is dead: a network's unit that never fires.
_DEAD_RATIO = 1e-5


class NotFiniteError(DataError):
    """A gap, an infinity or an overflow reached a sum. The caller knows the cells, and can tell which."""


class TooFewRowsError(DataError):
    """The caller knows where the rows came from, and can say."""


class OutOfRangeError(DataError):
    """A column's units are too large or too small; `args[1]` is its position."""

    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True)
class Scaling:
    """The analysed matrix is Z = (X - centre - remainder) * multiplier, and the eigenvalues are of ZᵀWZ / divisor."""

    n_rows: int
    count: float  # the sum of the weights
    divisor: float
    centre: Array  # the mean, or zeros
    remainder: Array  # what rounding the mean to float64 lost
    spread: Array  # standard deviations about the centre; 0 for constant columns
    scaled: Scaled
    rounding: float
    dead: tuple[int, ...] = ()  # columns that vary too little to be scaled, and are taken as constant
    categories: tuple[int, ...] = ()  # the last columns are 0 or 1, in runs of these lengths that each sum to 1
    column_weights: Array | None = None  # above zero; they multiply the columns once those are scaled

    scale: Array = field(init=False)
    multiplier: Array = field(init=False)  # 1 / scale, and 0 for constant columns
    variances: Array = field(init=False)  # of the columns of Z
    total: float = field(init=False)  # their sum

    def __post_init__(self) -> None:
        varies = np.sign(self.spread)
        scale = np.where(varies, divisors_for(self.spread, self.scaled), 1.0)
        if self.column_weights is not None:
            scale = np.where(varies, scale / self.column_weights, 1.0)
        variances = varies if self.standardised else (self.spread / scale) ** 2
        if self.categories:
            # By the root of a category's share, as in factor analysis of mixed data (Pagès, 2004).
            coded = np.flatnonzero((np.arange(len(scale)) >= self.n_numeric) & (varies > 0) & (self.centre > 0))
            scale[coded] = np.sqrt(self.centre[coded] * self.count / self.divisor)
            variances = variances.copy()
            variances[coded] = (self.spread[coded] / scale[coded]) ** 2
        vars(self).update(scale=scale, multiplier=varies / scale, variances=variances, total=float(variances.sum()))

    @property
    def standardised(self) -> bool:
        """Whether every numeric column that varies has variance 1."""
        return self.scaled is True and self.column_weights is None

    @property
    def changes_units(self) -> bool:
        return bool(self.scaled) or self.column_weights is not None

    @property
    def n_numeric(self) -> int:
        return len(self.spread) - sum(self.categories)

    @property
    def dimensions(self) -> int:
        """The most components that the columns can have."""
        return len(self.spread) - len(self.categories)

    @property
    def method(self) -> Literal["none", "standard", "pareto"]:
        return "standard" if self.scaled is True else "pareto" if self.scaled else "none"

    @property
    def resolution(self) -> float:
        """The part of a column's spread that rounding alone could make."""
        return max(64 * EPS, 4 * self.rounding)

    @property
    def noise(self) -> Array:
        """Variance that each column of Z could owe to the rounding of its stored values."""
        return self.resolution**2 * self.variances + (self.rounding * self.centre * self.multiplier) ** 2

    def standardise(self, values: Matrix) -> Array:
        standardised = to_host(values) - self.centre
        standardised -= self.remainder
        standardised *= self.multiplier
        return standardised

    def matrix(self, moments: Moments, center: bool) -> Array:
        """The covariance or correlation matrix: the cross-product is standardised, not the data."""
        factor = self.multiplier / self.divisor**0.5
        matrix = moments.scatter * factor
        matrix *= factor[:, None]
        if not center:
            mean = (moments.origin + moments.offset) * factor * moments.count**0.5
            matrix += np.outer(mean, mean)
        return matrix


def divisors_for(spread: Array, scaled: object) -> Array | float:
    return np.sqrt(spread) if scaled == "pareto" else spread if scaled else 1.0


def spreads(moments: Moments, center: bool, ddof: float, rounding: float) -> Array:
    """Standard deviations about the centre, with 0 where values differ by no more than their last bits."""
    mean = moments.origin + moments.offset
    spread = np.sqrt(np.maximum(moments.squares, 0.0) / (moments.count - ddof))
    means = np.abs(mean) * (moments.count / (moments.count - ddof)) ** 0.5
    if not center:
        return np.hypot(spread, means)
    spread[spread <= (4 * EPS if rounding == EPS else rounding / 2) * means] = 0.0
    return spread


def dead_spread(spread: Array) -> float:
    """The spread up to which a column is dead. It is 0 unless the other columns plainly share one unit."""
    varying = spread[spread > 0]
    if len(varying) < _FEWEST_SHARING:
        return 0.0
    floor = _DEAD_RATIO * float(np.median(varying))
    low, high = np.quantile(varying[varying > floor], [0.05, 0.95])
    return floor if high <= _SHARING_SPREADS * low else 0.0


def shares_unit(spread: Array) -> bool:
    """Whether so many columns vary so much alike that they are plainly measured in one unit."""
    return dead_spread(spread) > 0


def dead_columns(spread: Array) -> Array:
    """Their positions."""
    least = spread.min(where=spread > 0, initial=np.inf)
    if least > _DEAD_RATIO * spread.max():  # most data, without the cost of a median
        return np.empty(0, int)
    return np.flatnonzero((spread > 0) & (spread <= dead_spread(spread)))


def original_starts(width: int, categories: tuple[int, ...]) -> Array:
    """The position of each numeric column, and of the first category of each other one."""
    return np.cumsum([0, *[1] * (width - sum(categories)), *categories])[:-1]


def check_count(n_rows: int, count: float, ddof: float) -> None:
    if n_rows < 2:
        raise TooFewRowsError(f"PCA needs at least 2 rows, and there {'is 1' if n_rows else 'are none'} to analyse.")
    if count <= ddof:
        raise TooFewRowsError(f"{counted(n_rows, 'row')} of total weight {count:g} are too few for ddof={ddof:g}.")


def scaling_from(
    moments: Moments,
    center: bool,
    scale: Scaled | Literal["auto"],
    ddof: float,
    rounding: float,
    may_be_dead: bool,
    categories: tuple[int, ...] = (),
    column_weights: Array | None = None,
) -> Scaling:
    check_count(moments.n_rows, moments.count, ddof)
    if np.count_nonzero(np.isfinite(moments.squares)) < len(moments.origin):
        raise NotFiniteError("The data holds NaN or infinity, or values too large to square.")
    spread = spreads(moments, center, ddof, rounding)
    dead = dead_columns(spread).tolist() if scale and may_be_dead else []
    spread[dead] = 0.0
    least, most = float(spread.min()), float(spread.max())
    if not least:
        least, most = (float(spread[spread > 0].min()), most) if most else (1.0, 1.0)
    if least < _SQUARES_RANGE[0] ** 0.5 or most > _SQUARES_RANGE[1] ** 0.5:
        large = most > _SQUARES_RANGE[1] ** 0.5
        raise OutOfRangeError(
            f"The values are too {'large' if large else 'small'} to square safely: standard deviations must lie "
            "between 1e-70 and 1e70. Change the units.",
            int(np.argmax(spread == (most if large else least))),
        )
    if center:
        centre = moments.origin + moments.offset
        remainder = (moments.origin - centre) + moments.offset
    else:
        centre = remainder = np.zeros(len(spread))
    if scale == "auto":
        scale = most > UNLIKE_SPREADS * least
    scaled: Scaled = "pareto" if scale == "pareto" else bool(scale)
    divisor = moments.count - ddof
    coded = categories if scaled is True else ()
    return Scaling(
        moments.n_rows,
        moments.count,
        divisor,
        centre,
        remainder,
        spread,
        scaled,
        rounding,
        tuple(dead),
        coded,
        column_weights,
    )
