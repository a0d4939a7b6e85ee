"""A growing orthonormal basis for block Lanczos, with full reorthogonalisation and thick restarts."""

from __future__ import annotations

import numpy as np

from eigenlens._core.backend import EPS, Array
from eigenlens._core.blocks import spans
from eigenlens._core.solvers.products import Product
from eigenlens._core.threads import thread_map, thread_spans


class KrylovSpace:
    """Spans Q, AQ, A²Q, ... for a random block Q, within the complement of the `locked` vectors. Vectors are rows."""

    def __init__(self, product: Product, locked: Array, block: int, capacity: int, rng: np.random.Generator) -> None:
        self._product, self._locked, self._rng = product, locked, rng
        self._width = locked.shape[1]
        self.dimension = self._width - len(locked)
        self.size = 0
        self._basis = np.empty((capacity, self._width))
        self._projected = np.zeros((capacity, capacity))  # the lower triangle of basis·A·basisᵀ
        self._residual = np.zeros((block, self._width))
        self._reach = np.zeros(block)  # norms of the last products, before anything was removed

    @property
    def capacity(self) -> int:
        return len(self._basis)

    @property
    def is_full(self) -> bool:
        return self.size + min(len(self._residual), self.dimension - self.size) > self.capacity

    def extend(self) -> int:
        """Add one block; returns its size."""
        block = self._next_block()
        start, self.size = self.size, self.size + len(block)
        self._basis[start : self.size] = block
        residual = self._without_locked(self._product(block))
        self._reach = np.linalg.norm(residual, axis=1)
        # All but rounding lies in the last two blocks. With them removed first, one sweep of the rest is enough.
        recent = max(0, start - len(block))
        coefficients = np.zeros((len(block), self.size))
        coefficients[:, recent:] = residual @ self._basis[recent : self.size].T
        residual -= coefficients[:, recent:] @ self._basis[recent : self.size]
        before = np.linalg.norm(residual, axis=1)
        coefficients += self._sweep(residual)
        if (np.linalg.norm(residual, axis=1) < 0.7 * before).any():
            coefficients += self._sweep(residual)
        self._projected[start : self.size, : self.size] = coefficients
        self._residual = self._without_locked(residual)
        return len(block)

    def ritz(self) -> tuple[Array, Array, Array]:
        """Descending Ritz values, their coordinates in the basis, and the norms of their residuals."""
        values, coordinates = np.linalg.eigh(self._projected[: self.size, : self.size])
        values, coordinates = np.maximum(values[::-1], 0.0), coordinates[:, ::-1]
        triangle = np.linalg.qr(self._residual.T, mode="r")
        return values, coordinates, np.linalg.norm(triangle @ coordinates[-len(self._residual) :], axis=0)

    def vectors(self, coordinates: Array) -> Array:
        return np.ascontiguousarray(coordinates.T) @ self._basis[: self.size]

    def restart(self, values: Array, coordinates: Array, capacity: int) -> None:
        """Keep only these Ritz vectors. The next block is still orthogonal to them, so the search carries on."""
        vectors, self.size = self.vectors(coordinates), len(values)
        if capacity != self.capacity:
            self._basis = np.empty((capacity, self._width))
        self._basis[: self.size] = vectors
        self._projected = np.zeros((capacity, capacity))
        self._projected[: self.size, : self.size] = np.diag(values)

    def _without_locked(self, vectors: Array) -> Array:
        for _ in range(2 if len(self._locked) else 0):
            vectors = vectors - (vectors @ self._locked.T) @ self._locked
        return np.ascontiguousarray(vectors)

    def _sweep(self, vectors: Array) -> Array:
        """Remove the basis from `vectors` in place; returns what was removed, as coefficients."""

        coefficients, step = np.empty((len(vectors), self.size)), max(8, (1 << 18) // self._width)

        def work(share: slice) -> Array:
            removed = np.zeros(vectors.shape)
            # A few vectors at a time, so that the second product finds them in cache.
            for span in spans(share.stop, step, share.start):
                coefficients[:, span] = part = np.dot(vectors, self._basis[span].T)
                removed += np.dot(part, self._basis[span])
            return removed

        vectors -= sum(thread_map(work, thread_spans(self.size, self.size * self._width // 2)))
        return coefficients

    def _next_block(self) -> Array:
        count = min(len(self._residual), self.dimension - self.size)
        directions, strengths, _ = np.linalg.svd(self._residual.T, full_matrices=False)
        block, strengths = np.ascontiguousarray(directions.T[:count]), strengths[:count]
        # Where the space has closed on itself, go on in new random directions.
        spent = strengths <= EPS * self._reach.max()
        block[spent] = self._rng.standard_normal((int(spent.sum()), self._width))
        for _ in range(2 if spent.any() or strengths[-1] < 0.05 * strengths[0] else 0):
            block = self._without_locked(block)
            self._sweep(block)
            block = np.ascontiguousarray(np.linalg.qr(block.T)[0].T)
        return block
