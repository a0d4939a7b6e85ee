"""Anderson's (2001) test of groups on Euclidean distances. Their sums of squares need no matrix of distances."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array

# Gives an order in which the rows take one another's groups.
Shuffle = Callable[[np.random.Generator], Array]


@dataclass(frozen=True)
class GroupSums:
    """Each is by group, and weighted."""

    weights: Array
    sums: Array  # (groups, columns)
    squares: Array

    @classmethod
    def of(cls, values: Array, lengths: Array, groups: Array, weights: Array, count: int) -> GroupSums:
        """`lengths` are the rows' sums of squares."""
        from scipy.sparse import csc_array

        members = csc_array((weights, groups, np.arange(len(groups) + 1)), shape=(count, len(groups)))
        return cls(np.bincount(groups, weights, count), members @ values, members @ lengths)

    def merge(self, other: GroupSums) -> GroupSums:
        return GroupSums(self.weights + other.weights, self.sums + other.sums, self.squares + other.squares)

    @property
    def means(self) -> Array:
        return self.sums / np.where(self.weights > 0, self.weights, np.inf)[:, None]

    @property
    def between(self) -> float:
        return float(self.weights @ ((self.means - self.sums.sum(axis=0) / self.weights.sum()) ** 2).sum(axis=1))

    @property
    def within(self) -> Array:
        return np.maximum(self.squares - (self.sums * self.means).sum(axis=1), 0.0)

    @property
    def r2(self) -> float:
        total = self.between + float(self.within.sum())
        return self.between / total if total else np.nan

    def f(self, n_rows: float) -> float:
        count, within = int(np.count_nonzero(self.weights)), float(self.within.sum())
        return self.between / (count - 1) * (n_rows - count) / within if within else np.inf


def freely(n_rows: int) -> Shuffle:
    return lambda rng: rng.permutation(n_rows)


def by_shifts(n_rows: int) -> Shuffle:
    """For a series, whose memory must be kept."""
    return lambda rng: np.roll(np.arange(n_rows), rng.integers(n_rows))


def by_subjects(subjects: Array, groups: Array) -> Shuffle:
    """Subjects that lie in one group change places whole. The rows of any other change places among themselves."""
    order = np.argsort(subjects, kind="stable")
    firsts = order[np.searchsorted(subjects[order], np.arange(subjects.max() + 1))]
    whole = np.flatnonzero(np.bincount(subjects, groups != groups[firsts][subjects]) == 0)

    def shuffle(rng: np.random.Generator) -> Array:
        partners, rows = np.arange(len(firsts)), np.empty_like(order)
        partners[whole] = rng.permutation(whole)
        rows[order] = np.argsort(subjects + rng.random(len(subjects)))
        return np.where(partners[subjects] == subjects, rows, firsts[partners[subjects]])

    return shuffle


def permuted_f(
    values: Array, groups: Array, weights: Array, shuffle: Shuffle, draws: int, rng: np.random.Generator, carry: bool
) -> Array:
    """F for the groups as they are, and then for each shuffle. With `carry` a weight goes with its group."""
    values, count = _narrowed(values), int(groups.max()) + 1
    lengths = np.einsum("ij,ij->i", values, values)
    orders = (shuffle(rng) if draw else np.arange(len(groups)) for draw in range(draws + 1))
    return np.array(
        [
            GroupSums.of(values, lengths, groups[order], weights[order] if carry else weights, count).f(len(groups))
            for order in orders
        ]
    )


def permuted_spread_f(
    values: Array, groups: Array, weights: Array, shuffle: Shuffle, draws: int, rng: np.random.Generator, carry: bool
) -> Array:
    """As `permuted_f`, of the distances from the groups' centres (Anderson, 2006).

    Residuals are shuffled, and the centres found anew each time, since the distances in a small group move together.
    """
    count = int(groups.max()) + 1

    def residuals(rows: Array, own: Array, own_weights: Array) -> Array:
        """A small group lies closer to its own centre than to the true one, so they are stretched."""
        centres, sizes = GroupSums.of(rows, own_weights, own, own_weights, count).means, np.bincount(own)[own, None]
        return (rows - centres[own]) * np.sqrt(sizes / np.maximum(sizes - 1, 1))

    def f(rows: Array, order: Array) -> float:
        own, own_weights = groups[order], weights[order] if carry else weights
        left, several = residuals(rows, own, own_weights), np.bincount(own)[own] > 1
        distances = np.sqrt(np.einsum("ij,ij->i", left, left))
        distances = (distances - distances.sum() / max(several.sum(), 1)) * several  # a lone row tells nothing
        return GroupSums.of(distances[:, None], distances**2, own, own_weights, count).f(len(own))

    values, lone = _narrowed(values), np.bincount(groups)[groups] == 1
    left = residuals(values, groups, weights)
    left[lone] = left[rng.choice(np.flatnonzero(~lone), lone.sum())]
    return np.array([f(values, np.arange(len(groups))), *(f(left, shuffle(rng)) for _ in range(draws))])


def _narrowed(values: Array) -> Array:
    """As far apart, in no more columns than there are rows."""
    if values.shape[1] > len(values):
        scales, axes = np.linalg.eigh(values @ values.T)
        values = axes * np.sqrt(scales.clip(0))
    return np.ascontiguousarray(values)


def p_value(observed: float, permuted: Array) -> float:
    return (1 + int((permuted >= observed * (1 - 1e-9)).sum())) / (1 + len(permuted))
