"""The working-memory limit."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from eigenlens._errors import DataError
from eigenlens._text.advice import option
from eigenlens._text.wording import byte_size, quoted

_SIZE = re.compile(r"\s*(\d+\.?\d*(?:e\+?\d+)?)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)
_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def memory_limit(memory: str | float | None) -> int:
    """Bytes meant by `"2GB"`, `"512MiB"` or a number; half the machine's for None."""
    if memory is None:
        return _machine_memory() // 2
    match = _SIZE.fullmatch(str(memory))
    if not match or not 0 < float(match[1]) < 1e30:
        raise DataError(f'{option("memory")} takes a size such as "2GB" or "500MB", not {quoted(memory)}.')
    power = "kmgt".index(match[2].lower()) + 1 if match[2] else 0
    return int(float(match[1]) * (1024 if match[3] else 1000) ** power)


def require_memory(needed: float, limit: int, job: str, advice: str = "") -> None:
    """Refuse a job before it allocates."""
    if needed > limit:
        raise DataError(
            f"{job} needs about {byte_size(needed)} of memory, and the limit is {byte_size(limit)}.\n"
            f"Raise {option('memory')}{', or ' + advice if advice else ''}."
        )


@cache
def _machine_memory() -> int:
    import psutil

    return min([int(psutil.virtual_memory().total), *_group_limits()])


def _group_limits() -> Iterator[int]:
    """Those of Linux's control groups, version 1 or 2: of this process's own, as under Slurm, and of all above it."""
    groups = {PurePosixPath()}
    with suppress(OSError):
        for path in re.findall(r"(?m)^\d+:(?:|.*memory.*?):/(.*)$", _OWN_GROUPS.read_text()):
            groups |= {PurePosixPath(path), *PurePosixPath(path).parents}
    for group in groups:
        for file in (_GROUPS / group / "memory.max", _GROUPS / "memory" / group / "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):  # absent, or "max"
                yield int(file.read_text())
