"""The solver for a few components of data that is large both ways, or sparse: block Lanczos, stopped on residuals.

Two things that plain Lanczos gets wrong are handled here. Eigenvalues far below the largest drown in its rounding, so
they are found in a later stage, with the large ones locked out. And a block of b vectors finds at most b copies of a
repeated eigenvalue, so whenever that bound is reached a probe looks for more.
"""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from eigenlens._core import kernels
from eigenlens._core.backend import EPS, EPS32, Array, is_sparse
from eigenlens._core.blocks import Block, Blocks
from eigenlens._core.kernels.sparse import VECTORS as KERNEL_VECTORS
from eigenlens._core.solvers.decomposition import Eigenpairs, SolverOptions
from eigenlens._core.solvers.krylov import KrylovSpace
from eigenlens._core.solvers.products import Product, covariance_product
from eigenlens._core.statistics.scaling import Scaling
from eigenlens._core.threads import single_threaded_blas
from eigenlens._memory import require_memory
from eigenlens._text.advice import option

_MOST_RESTARTS = 200
# One stage resolves eigenvalues down to this fraction of its largest.
_STAGE_RANGE = 1e-4
# A direction is within its residual, over the gap to the next eigenvalue, of the true one. Relative to the eigenvalue:
_RESIDUAL_GOAL, _FLOAT32_RESIDUAL_GOAL = 1e-13, 1e-6


class OverBudgetError(Exception):
    """The search has cost as much as a direct solver would."""


def least_memory(width: int, count: int) -> int:
    """The smallest basis, its restart and the answer."""
    return 8 * width * (2 * _least_capacity(count, 8) + count)


def lanczos_eigenpairs(blocks: Blocks, scaling: Scaling, request: SolverOptions, budget: float = np.inf) -> Eigenpairs:
    """Raises OverBudgetError after `budget` products with single vectors."""
    whole = blocks.whole
    on_host = whole is not None and whole.backend.on_host
    block = _block_size(whole if on_host else None)
    with single_threaded_blas() if on_host else nullcontext():
        product, magnification = covariance_product(blocks, scaling)
        return _Search(product, magnification, scaling, request, budget, np.random.default_rng(0)).run(block)


def matrix_eigenpairs(matrix: Array, scaling: Scaling, request: SolverOptions, budget: float) -> Eigenpairs:
    """The same search, on a covariance matrix that has been formed."""
    rng = np.random.default_rng(0)
    # Threads would gain little here, and would spin on through the next pass.
    with single_threaded_blas():
        return _Search(lambda vectors: vectors @ matrix, 1.0, scaling, request, budget, rng, checks_seldom=True).run(
            block=4
        )


def _block_size(in_memory: Block | None) -> int:
    """A pass over a device or a cluster is worth filling, while SciPy's sparse products gain nothing from blocks."""
    if in_memory is None:
        return 32
    if not is_sparse(in_memory.values):
        return 8
    return 1 if kernels.compiled is None else KERNEL_VECTORS


def _least_capacity(count: int, block: int) -> int:
    return 2 * count + 4 * block + 8


@dataclass
class _Search:
    product: Product
    magnification: float
    scaling: Scaling
    request: SolverOptions
    budget: float
    rng: np.random.Generator
    checks_seldom: bool = False  # where a check for convergence costs as much as many products

    @property
    def width(self) -> int:
        return len(self.scaling.spread)

    @property
    def residual_goal(self) -> float:
        return _FLOAT32_RESIDUAL_GOAL if self.scaling.rounding == EPS32 else _RESIDUAL_GOAL

    def wanted(self, values: Array) -> int:
        most = self.request.most(self.scaling.n_rows, self.width)
        return self.request.kept(values, self.scaling.total, most)

    def run(self, block: int) -> Eigenpairs:
        while (pairs := self.all_stages(block)) is None:
            block = max(8, 4 * block)
        return pairs

    def all_stages(self, block: int) -> Eigenpairs | None:
        """None if this block size missed a copy of a repeated eigenvalue."""
        found = Eigenpairs(np.empty(0), np.empty((self.width, 0)), np.empty(0))
        while len(found.values) < self.wanted(found.values):
            stage = self.stage(found, block)
            if stage is None:
                return None
            found = Eigenpairs(
                np.concatenate([found.values, stage.values]),
                np.hstack([found.vectors, stage.vectors]) if len(found.values) else stage.vectors,
                np.concatenate([found.errors, stage.errors]),
                stage.next_eigenvalue,
            )
        return found

    def capacity(self, count: int, block: int, dimension: int) -> int:
        least = _least_capacity(count, block)
        job = f"Finding {count:,} components of {self.width:,} columns"
        needed = 8 * self.width * (2 * min(least, dimension) + count)
        require_memory(needed, self.request.memory, job, f"ask for fewer components with {option('n_components')}")
        return min(
            dimension,
            max(
                least,
                min((8 if block > 1 else 14) * count + 16 * block + 200, self.request.memory // (16 * self.width)),
            ),
        )

    def stage(self, found: Eigenpairs, block: int) -> Eigenpairs | None:
        locked = np.ascontiguousarray(found.vectors.T)
        dimension = self.width - len(locked)
        block = min(block, dimension)
        count = max(1, (self.request.count or 0) - len(locked))
        space = KrylovSpace(self.product, locked, block, self.capacity(count, block, dimension), self.rng)
        next_check, restarts = (5 * count // 2 if self.checks_seldom else count) + block, 0
        while True:
            self.budget -= space.extend()
            if self.budget < 0:
                raise OverBudgetError
            if space.size < min(next_check, dimension) and not space.is_full:
                continue
            values, coordinates, residuals = space.ritz()
            wanted = self.wanted(np.concatenate([found.values, values])) - len(locked)
            largest = found.values[0] if len(locked) else values[0]
            rounding = 4 * EPS * self.magnification * (np.sqrt(largest) * np.sqrt(values[0]) + EPS * largest)
            null = values[0] <= max(rounding, self.scaling.noise.max() if len(locked) else 0.0)
            in_range = len(values) if null else int(np.count_nonzero(values >= _STAGE_RANGE * values[0]))
            count = min(wanted, in_range)
            # Vectors that will be locked must be as exact as rounding allows, or they leak into the next stage.
            allowed = rounding + (self.residual_goal * values[:count] if count == wanted else 0.0)
            shortfall = float((residuals[:count] / (allowed + np.finfo(float).tiny)).max())
            settled = shortfall <= 1 and (count < space.size or count == wanted)
            if settled or space.size == dimension or (restarts >= _MOST_RESTARTS and count == wanted):
                break
            if space.is_full:
                capacity = max(space.capacity, self.capacity(min(count, space.size), block, dimension))
                keep = space.size if capacity > space.capacity else (min(count, space.size) + space.size) // 2 - block
                space.restart(values[:keep], coordinates[:, :keep], capacity)
                restarts += 1
            parts = 5 if shortfall > 1e6 else 8 if self.checks_seldom else 16 if shortfall > 1e3 else 50
            next_check = space.size + max(block, space.size // parts)

        # Ritz vectors that have nearly converged widen the gap that the probe has to look across.
        spare = count + int(np.cumprod(residuals[count:] <= 1e-3 * values[count:]).sum())
        suspicious = not null and space.size < dimension and block <= count and _has_cluster(values[:count], block)
        vectors = space.vectors(coordinates[:, : spare if suspicious else count])
        if suspicious and self.hides_more(np.vstack([locked, vectors]), values[count - 1] * (1 - 1e-9)):
            return None
        next_eigenvalue = float(values[count]) if count < len(values) else 0.0
        slip = 4 * EPS * self.magnification
        errors = _ritz_errors(values, residuals, count)
        errors += slip * (values[0] + np.sqrt(largest) * np.sqrt(values[:count]) + EPS * largest)
        return Eigenpairs(values[:count], vectors[:count].T, errors, next_eigenvalue)

    def hides_more(self, known: Array, threshold: float) -> bool:
        """Whether an eigenvalue outside the `known` vectors may reach `threshold`.

        Lanczos from a random vector v builds orthonormal polynomials p. An eigenvector u above the threshold would
        need (u·v)² ≤ 1 / p(threshold)², so once that is absurdly small there is none (van Dorsselaer, Hochstenbach
        and van der Vorst, 2000). A change of sign in p(threshold) proves that there is one.
        """

        def outside(vector: Array) -> Array:
            return vector - (known @ vector) @ known

        if len(known) >= self.width:
            return False
        vector = outside(outside(self.rng.standard_normal(self.width)))
        vector /= np.linalg.norm(vector)
        previous, beta, earlier, polynomial = np.zeros(self.width), 0.0, 0.0, 1.0
        for _ in range(1000):
            image = outside(self.product(vector[None])[0] - beta * previous)
            alpha = float(image @ vector)
            image -= alpha * vector
            grown = (threshold - alpha) * polynomial - beta * earlier
            beta = float(np.linalg.norm(image))
            if grown <= 0:
                return True
            if grown >= 1e6 * self.width**0.5 * beta:
                return False
            previous, vector, earlier, polynomial = vector, image / beta, polynomial, grown / beta
        return True


def _has_cluster(values: Array, size: int) -> bool:
    """Whether `size` neighbours are too close for the search to have told them from more."""
    return bool((values[: len(values) - size + 1] - values[size - 1 :] <= 1e-6 * values[size - 1 :]).any())


def _ritz_errors(values: Array, residuals: Array, count: int) -> Array:
    """A Ritz value is within its residual r of an eigenvalue, and within r² / gap where it stands apart."""
    steps = np.concatenate([[np.inf], values[:-1] - values[1:] - residuals[1:], [0.0]])
    gaps = np.maximum(np.minimum(steps[:count], steps[1 : count + 1]), residuals[:count])
    return residuals[:count] * np.divide(residuals[:count], gaps, out=np.zeros(count), where=gaps > 0)
