"""One Python thread per core with BLAS held to one thread, which beats threaded BLAS on blocked passes."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

# Below this many cells a pass is over before a thread has started.
SMALLEST_THREADED = 500_000


class _BlasLimit:
    """OpenBLAS's limit is process-wide, so concurrent fits share it: the first in sets it, the last out restores it.

    threadpoolctl lets only the thread that set a limit restore it, so a keeper thread does both.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._keeper: Any = None
        self._limiter: Any = None
        self._allowed = 1

    def allowed_threads(self) -> int:
        """Threads that BLAS may use when we are not holding it, which honours OMP_NUM_THREADS and threadpoolctl."""
        with self._lock:
            return self._allowed if self._holders else _configured_threads()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._allowed = _configured_threads()
                self._keeper = ThreadPoolExecutor(1)
                self._limiter = self._keeper.submit(_blas_pools().limit, limits=1).result()
            self._holders += 1
        try:
            # MKL and OpenMP builds keep a limit for each thread.
            with _blas_pools().limit(limits=1):
                yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._keeper.submit(self._limiter.restore_original_limits).result()
                    self._keeper.shutdown()


@cache
def _blas_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _configured_threads() -> int:
    if pools := _blas_pools().lib_controllers:
        return min(pool.num_threads for pool in pools)
    # threadpoolctl cannot see Apple's Accelerate, so the variables that would limit it are read here.
    limits = [os.environ.get(name, "") for name in ("VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS")]
    return min([os.cpu_count() or 1, *(int(limit) for limit in limits if limit.isdecimal() and int(limit))])


_LIMIT = _BlasLimit()
single_threaded_blas = _LIMIT.held


def thread_spans(length: int, cells: int, most: int | None = None) -> list[slice]:
    """`range(length)` in one span per thread, for a pass over so many cells."""
    if cells < SMALLEST_THREADED:
        return [slice(0, length)]
    count = min(_LIMIT.allowed_threads(), 2 * cells // SMALLEST_THREADED)
    count = max(1, min(count, length, count if most is None else most))
    return [slice(length * part // count, length * (part + 1) // count) for part in range(count)]


def thread_map(work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """Results in the order of the parts, so that sums do not depend on timing."""
    if len(parts) == 1:
        return [work(parts[0])]

    def limited(part: Part) -> Result:
        with single_threaded_blas():
            return work(part)

    with single_threaded_blas(), ThreadPoolExecutor(len(parts) - 1) as pool:
        others = [pool.submit(copy_context().run, limited, part) for part in parts[1:]]
        return [work(parts[0]), *(future.result() for future in others)]
