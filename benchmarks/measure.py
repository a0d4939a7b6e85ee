"""Timing rivals in turn, and reading a fresh process's peak memory."""

import multiprocessing
import os
import platform
import statistics
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

import psutil
from threadpoolctl import threadpool_info

# A round that takes this many seconds averages its own noise, and is not repeated.
_LONG_RUN = 40


def interleaved(
    rivals: Sequence[Callable[[], Any]], seconds: float = 8.0, calls: int = 1
) -> tuple[list[float], list[Any]]:
    """Median seconds per call of each rival, taken in turn so that they meet the same noise, and their results."""
    times: list[list[float]] = [[] for _ in rivals]
    results: list[Any] = [None] * len(rivals)
    started = time.perf_counter()

    def wants_more() -> bool:
        spent, rounds = time.perf_counter() - started, len(times[0])
        return spent < (_LONG_RUN if rounds < 3 else seconds) and rounds < 15

    while wants_more():
        for number, rival in enumerate(rivals):
            # OpenBLAS's threads spin for a while after a call, which would slow whoever came next.
            time.sleep(0.2)
            results[number] = None
            start = time.perf_counter()
            for _ in range(calls):
                results[number] = rival()
            times[number].append((time.perf_counter() - start) / calls)
    return [statistics.median(taken) for taken in times], results


def in_fresh_process(prepare: Callable[..., Callable[[], Any]], *arguments: Any) -> tuple[float, int, int, Any]:
    """Run `prepare(*arguments)()`. Returns seconds, resident bytes before and at their peak, and its result."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=_child, args=(theirs, prepare, arguments))
    child.start()
    theirs.close()
    ours.recv()
    process = psutil.Process(child.pid)
    before = peak = process.memory_info().rss
    ours.send("go")
    while not ours.poll(0.002):
        peak = max(peak, process.memory_info().rss)
    seconds, result = ours.recv()
    peak = max(peak, process.memory_info().rss)
    ours.send("done")
    child.join()
    return seconds, before, peak, result


def _child(pipe: Any, prepare: Callable[..., Callable[[], Any]], arguments: tuple[Any, ...]) -> None:
    job = prepare(*arguments)
    pipe.send("ready")
    pipe.recv()
    start = time.perf_counter()
    result = job()
    pipe.send((time.perf_counter() - start, result))
    pipe.recv()


def machine() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "scikit-learn", "pandas", "pyarrow"))
    blas = next((pool.get("architecture") for pool in threadpool_info() if pool["user_api"] == "blas"), "unknown")
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{os.cpu_count()} cores, {memory:.0f} GiB, {platform.machine()}; Python {platform.python_version()},"
        f" {libraries}; BLAS for {blas}"
    )


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def duration(seconds: float) -> str:
    return (
        f"{seconds:.3g} s"
        if seconds >= 1
        else f"{1e3 * seconds:.3g} ms"
        if seconds >= 1e-3
        else f"{1e6 * seconds:.0f} µs"
    )


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"
