"""Ward's clusters with a k-means finish, and whether they are more than a cut through one cloud."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from eigenlens._core.backend import Array

_MOST_ROUNDS = 100
_REFERENCES = 39
# A valley has at most this share of the rows that lie about the smaller of the centres on its two sides.
_VALLEY, _COUNT_ERRORS = 0.6, 1.5
# A thin cluster has this share of its variance along one line. Two are parted where the points lie so much sparser.
_THIN, _SPARSER = 0.7, 1.6


def ward_tree(points: Array) -> Array:
    from scipy.cluster.hierarchy import linkage

    return linkage(points, "ward")


def centres_at(tree: Array, points: Array, count: int) -> Array:
    """Of the tree's clusters. There are fewer than `count` if the points have fewer places."""
    from scipy.cluster.hierarchy import fcluster

    return _means(points, fcluster(tree, count, "maxclust") - 1)


def nearest(points: Array, centres: Array) -> Array:
    return ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)


def k_means(points: Array, centres: Array) -> Array:
    """Lloyd's rounds from these centres. One that loses all its points is dropped."""
    for _ in range(_MOST_ROUNDS):
        before, centres = centres, _means(points, nearest(points, centres))
        if np.array_equal(before, centres):
            break
    return centres


def _means(points: Array, members: Array) -> Array:
    sizes = np.bincount(members)
    return np.column_stack([np.bincount(members, column) for column in points.T])[sizes > 0] / sizes[sizes > 0, None]


@dataclass(frozen=True)
class Gaps:
    """By count from 1: the log of how much tighter the clusters are than those of an even cloud of the same spread.

    This is the gap statistic (Tibshirani, Walther and Hastie, 2001). No cloud with one peak is easier to cut.
    """

    sizes: Array
    errors: Array
    beyond_chance: Array  # allowing for all the counts that were tried

    @classmethod
    def of(cls, points: Array, tree: Array, most: int, rng: np.random.Generator) -> Gaps:
        def tightness(merges: Array) -> Array:
            within = (merges[:, 2] ** 2).cumsum()[::-1][:most]
            return -np.log(np.maximum(within / (within[0] or 1.0), 1e-12))

        spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
        even = np.array([tightness(ward_tree(_even_cloud(len(points), spreads, rng))) for _ in range(_REFERENCES)])
        errors = np.maximum(even.std(axis=0, ddof=1), 1e-12)
        sizes, largest = tightness(tree) - even.mean(axis=0), ((even - even.mean(axis=0)) / errors).max(axis=1)
        return cls(sizes, errors, sizes / errors > np.quantile(largest, 0.975))

    def best_of(self, counts: list[int]) -> int:
        """The fewest with about the largest gap; 1 if there are none."""
        best = max(counts, key=lambda count: self.sizes[count - 1], default=1) - 1
        return min(
            (count for count in counts if self.sizes[count - 1] >= self.sizes[best] - self.errors[best]), default=1
        )


def _even_cloud(n_rows: int, spreads: Array, rng: np.random.Generator) -> Array:
    cloud = rng.random((n_rows, len(spreads)))
    left, _, right = np.linalg.svd(cloud - cloud.mean(axis=0), full_matrices=False)
    return left @ right * spreads


def _are_parted(points: Array, centres: Array) -> bool:
    """Whether the points thin out between each two clusters."""
    members = nearest(points, centres)
    for one, other in combinations(range(len(centres)), 2):
        line, sides = centres[other] - centres[one], (points[members == one], points[members == other])
        if not _dips((np.vstack(sides) - centres[one]) @ line / (line @ line)) or _form_one_curve(*sides):
            return False
    return True


def _dips(along: Array) -> bool:
    """Whether fewer points lie between the centres, at 0 and 1, than about either, by more than a count's error."""
    start, *between, end = (np.count_nonzero(np.abs(along - at) < 1 / 6) for at in (0, 0.4, 0.5, 0.6, 1))
    peak, valley = min(start, end), min(between)
    return bool(valley <= _VALLEY * peak and peak - valley >= _COUNT_ERRORS * (peak + valley) ** 0.5)


def _form_one_curve(one: Array, other: Array) -> bool:
    """A gradient that bends into an arch has a dip along its chord. But its pieces are thin, and meet end to end."""
    from scipy.spatial.distance import cdist

    squares = np.array([np.linalg.eigvalsh(np.atleast_2d(np.cov(side.T, ddof=0))) for side in (one, other)])
    if squares[:, -1].sum() < _THIN * squares.sum():
        return False
    points, neighbours = np.vstack([one, other]), round(min(len(one), len(other)) ** 0.5)
    reach = np.split(np.partition(cdist(points, points), neighbours, axis=1)[:, neighbours], [len(one)])
    bridge = np.maximum(cdist(one, other), np.maximum.outer(*reach)).min()
    return bool(bridge < _SPARSER * max(map(np.median, reach)))


def real_counts(points: Array, tree: Array, gaps: Gaps) -> list[int]:
    """Those at which the clusters are tighter than chance allows, and valleys part them all."""
    return [
        count
        for count in (np.flatnonzero(gaps.beyond_chance) + 1).tolist()
        if len(centres := k_means(points, centres_at(tree, points, count))) == count and _are_parted(points, centres)
    ]
