"""Checksums of a few rows, by which the same rows are known again in any file and any order."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from eigenlens._core.backend import Array, to_host
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.sampling import sample
from eigenlens._table.table import Table

_SAMPLED_ROWS, _SAMPLED_CELLS, _FEWEST_ROWS = 200, 1_000_000, 20


def checksums(table: Table) -> Array:
    """Of each row's measured cells, to the precision of float32."""
    with np.errstate(over="ignore"):
        cells = np.nan_to_num(np.where(table.estimated_cells, np.nan, to_host(table.values)).astype(np.float32)) + 0
    mixers = np.random.default_rng(0).bit_generator.random_raw(cells.shape[1]) | np.uint64(1)
    return ((np.ascontiguousarray(cells).view(np.uint32) * mixers).sum(axis=1) >> np.uint64(32)).astype(np.uint32)


def sampled_checksums(rows: Dataset) -> tuple[int, ...]:
    count = min(_SAMPLED_ROWS, max(_SAMPLED_CELLS // len(rows.head.names), _FEWEST_ROWS))
    return tuple(checksums(sample(rows, count)).tolist())


def share_among(some: Sequence[int], others: Array) -> float:
    """The share of some rows that are among others, beyond what rows of few values share by chance."""
    if not len(some) or not len(others):
        return 0.0
    counts = np.unique(others, return_counts=True)[1]
    chance, found = float(counts[counts > 1].sum() / len(others)), float(np.isin(some, others).mean())
    return found - chance if found - chance > 3 * np.sqrt(chance * (1 - chance) / min(len(some), len(others))) else 0.0
