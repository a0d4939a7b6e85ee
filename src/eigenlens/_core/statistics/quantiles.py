"""Upper tails and quantiles of the chi-square and Beta laws.

SciPy has them, but importing it takes longer than reading and fitting a small file. They are found here for such files,
and left to SciPy for large degrees of freedom, where a difference of log-gamma functions would lose digits.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import count

_LARGEST_SHAPE = 5e3
# Below this shape, quantiles can lie too near 0 or 1 for the search.
_SMALLEST_SHAPE = 0.5
_TOLERANCE, _TINY = 1e-15, 1e-300
# The search is on a logarithmic scale, between the exponentials of these.
_REACH = 700.0


@lru_cache(maxsize=256)
def chi_square_above(freedom: float, alpha: float) -> float:
    """The value that a chi-square variable exceeds with probability alpha."""
    if not _are_moderate(freedom / 2):
        from scipy.special import chdtri

        return float(chdtri(freedom, alpha))
    return 2 * _where_tail_is(lambda x: _gamma_tail(freedom / 2, x), alpha)


@lru_cache(maxsize=256)
def beta_above(a: float, b: float, alpha: float) -> float:
    """The value that a Beta(a, b) variable exceeds with probability alpha."""
    if not _are_moderate(a, b):
        from scipy.special import betainccinv

        return float(betainccinv(a, b, alpha))
    odds = _where_tail_is(lambda odds: _beta_tail(a, b, odds), alpha)
    return odds / (1 + odds)


def beta_tail(a: float, b: float, x: float) -> float:
    """The probability that a Beta(a, b) variable exceeds x."""
    if not 0 < x < 1:
        return 1 - x  # at either end, or NaN
    if not _are_moderate(a, b):
        from scipy.special import betaincc

        return float(betaincc(a, b, x))
    return _beta_tail(a, b, x / (1 - x))


def _are_moderate(*shapes: float) -> bool:
    return all(_SMALLEST_SHAPE <= shape <= _LARGEST_SHAPE for shape in shapes)


def _where_tail_is(tail: Callable[[float], float], alpha: float) -> float:
    low, high = -_REACH, _REACH
    while high - low > _TOLERANCE * max(1.0, abs(low)):
        middle = (low + high) / 2
        low, high = (middle, high) if tail(math.exp(middle)) > alpha else (low, middle)
    return math.exp((low + high) / 2)


def _gamma_tail(shape: float, x: float) -> float:
    """DLMF 8.7.1 below the mean, and Legendre's continued fraction above it."""
    front = math.exp(shape * math.log(x) - x - math.lgamma(shape))
    if not front:
        return float(x < shape)
    if x >= shape + 1:
        return front / _continued_fraction(x + 1 - shape, ((n * (shape - n), x + 2 * n + 1 - shape) for n in count(1)))
    term = total = 1 / shape
    n = 0
    while term > _TOLERANCE * total:
        n += 1
        term *= x / (shape + n)
        total += term
    return 1 - front * total


def _beta_tail(a: float, b: float, odds: float) -> float:
    """The chance of exceeding odds / (1 + odds), from whichever side converges."""
    x, rest = odds / (1 + odds), 1 / (1 + odds)
    return 1 - _beta_below(a, b, x, rest) if x < (a + 1) / (a + b + 2) else _beta_below(b, a, rest, x)


def _beta_below(a: float, b: float, x: float, rest: float) -> float:
    """DLMF 8.17.22, where `rest` is 1 - x."""

    def terms() -> Iterator[tuple[float, float]]:
        for m in count():
            yield -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)), 1.0
            yield (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2)), 1.0

    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log(rest) - log_beta) / a / _continued_fraction(1.0, terms())


def _continued_fraction(start: float, terms: Iterable[tuple[float, float]]) -> float:
    """start + a₁ / (b₁ + a₂ / (b₂ + ...)) for the terms (a, b), by Lentz's method."""
    value, upper, lower = start, start, 0.0
    for numerator, denominator in terms:
        upper = denominator + numerator / upper or _TINY
        lower = 1 / (denominator + numerator * lower or _TINY)
        value *= upper * lower
        if not abs(upper * lower - 1) > _TOLERANCE:
            break
    return value
