"""Rows to scores and back. Every score, reconstruction and residual comes from here."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from eigenlens._core.backend import (
    HOST,
    Array,
    Backend,
    Matrix,
    backend_of,
    is_float32,
    is_sparse,
    on_its_device,
    to_host,
)
from eigenlens._core.blocks import Block, sparse_rows
from eigenlens._core.kernels import dense, strips
from eigenlens._core.solvers.decomposition import Decomposition
from eigenlens._core.threads import thread_map, thread_spans

_FEW_CELLS = 1 << 14


@dataclass(frozen=True)
class Projection:
    """scores = (rows - centre - remainder)·forward, and rows ≈ scores·backward + centre."""

    centre: Array  # (columns,)
    forward: Array  # (columns, components)
    backward: Array  # (components, columns)
    spread: Array  # (columns,)
    remainder: Array  # (columns,) what rounding took from the centre

    @classmethod
    def of(cls, fitted: Decomposition, count: int, whiten: bool = False) -> Projection:
        scaling, vectors = fitted.scaling, fitted.vectors[:, :count]
        forward, backward = vectors, vectors.T
        if scaling.changes_units or not scaling.spread.all():
            forward, backward = vectors * scaling.multiplier[:, None], backward * scaling.scale
        plain = cls(scaling.centre, forward, backward, scaling.spread, scaling.remainder)
        return plain.whitened(fitted.values[:count], fitted.rank) if whiten else plain

    @cached_property
    def bias(self) -> Array:
        return self.remainder @ self.forward

    def whitened(self, variances: Array, rank: int) -> Projection:
        """With scores of unit variance. A null direction has nothing but rounding to stretch, so it scores 0."""
        deviations = np.sqrt(variances, dtype=np.float64) * (np.arange(len(variances)) < rank)
        return self.in_units_of(deviations)

    def in_units_of(self, units: Array) -> Projection:
        """With each score divided by its unit, or made 0 where that is 0."""
        factors = np.divide(1.0, units, out=np.zeros(len(units)), where=units > 0)
        return replace(self, forward=self.forward * factors, backward=self.backward * units[:, None])

    def turned(self, turn: Array) -> Projection:
        """For components whose loadings are these ones' times `turn`."""
        return replace(self, forward=self.forward @ np.linalg.inv(turn).T, backward=turn.T @ self.backward)

    def scores(self, rows: Matrix, single: bool = False, backend: Backend | None = None) -> Matrix:
        """On the backend that holds the rows. `single` keeps float32 rows in float32."""
        if isinstance(rows, np.ndarray) and rows.size <= _FEW_CELLS:
            scores = np.dot(rows - self.centre, self.forward) - self.bias
            return scores.astype(np.float32) if single and is_float32(rows) else scores
        home = backend_of(rows)
        dtype = np.float32 if single and is_float32(rows) else np.float64
        if is_sparse(rows):
            return self._sparse_scores(rows).astype(dtype, copy=False)
        if home.on_host and (backend or HOST).on_host:
            return self._host_scores(rows, dtype)
        block = Block(rows, None, backend if backend and home.on_host else home)
        with block.backend.active():
            forward, bias = block.backend.put(self.forward), block.backend.put(self.bias)
            parts = [slab @ forward - bias for slab, _ in block.shifted_slabs(self.centre, block.slab_rows())]
            scores = block.backend.xp.concat(parts or [forward[:0, :]], axis=0)
            if home.on_host:
                return to_host(scores).astype(dtype, copy=False)
            return home.xp.astype(scores, home.xp.float32) if dtype is np.float32 else scores

    @on_its_device
    def restore(self, scores: Matrix) -> Matrix:
        rows = self.explained(scores)
        rows += backend_of(scores).put(self.centre)
        return rows

    @on_its_device
    def explained(self, scores: Matrix) -> Matrix:
        """How far the scores put each row from the centre."""
        backend = backend_of(scores)
        return backend.put(scores) @ backend.put(self.backward)

    def reconstruct(self, rows: Matrix) -> Matrix:
        return self.restore(self.scores(rows))

    @on_its_device
    def centred(self, rows: Matrix) -> Matrix:
        backend = backend_of(rows)
        centred = backend.put(rows) - backend.put(self.centre)
        centred -= backend.put(self.remainder)
        return centred

    @on_its_device
    def residuals(self, rows: Matrix, scores: Matrix | None = None) -> Matrix:
        """Taken about the centre, which keeps small residuals from being rounded at a large offset."""
        left = self.centred(rows)
        left -= self.explained(self.scores(rows) if scores is None else scores)
        return left

    def _host_scores(self, rows: Array, dtype: Any) -> Array:
        centre, forward = self.centre.astype(dtype), self.forward.astype(dtype, copy=False)
        bias = self.bias + (self.centre - centre) @ self.forward
        scores = np.empty((len(rows), forward.shape[1]), dtype)

        def work(span: slice) -> None:
            block, out = Block(rows[span], None, HOST), scores[span]
            if dense.suits(block, forward.shape[1]):
                dense.write_scores(block, self.centre, self.forward, self.bias, out)
                return
            if strips.suits_scores(block, forward.shape[1]):
                strips.write_scores(block, centre, forward, bias, out)
                return
            step = block.slab_rows(min(256, max(32, len(block) // 8)), np.dtype(dtype).itemsize)
            with np.errstate(all="ignore"):
                for slab, _ in block.shifted_slabs(centre, step, dtype):
                    done, out = out[: len(slab)], out[len(slab) :]
                    np.dot(slab, forward, out=done)
                    done -= bias.astype(dtype)

        thread_map(work, thread_spans(len(rows), rows.size))
        return scores

    def _sparse_scores(self, rows: Matrix) -> Array:
        far = np.abs(self.centre) > 20 * self.spread
        near = np.ascontiguousarray(np.where(far[:, None], 0.0, self.forward))
        shares = thread_spans(rows.shape[0], rows.nnz)
        scores = np.concatenate(thread_map(lambda span: sparse_rows(rows, span) @ near, shares))
        scores -= self.centre @ near + self.bias
        if far.any():
            scores += (rows[:, np.flatnonzero(far)].toarray() - self.centre[far]) @ self.forward[far]
        return scores
