"""The working-memory limit."""

import re
from functools import cache
from pathlib import Path

from eigenlens._errors import DataError
from eigenlens._text.wording import byte_size, quoted

_SIZE = re.compile(r"\s*(\d+\.?\d*(?:e\+?\d+)?)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def memory_limit(memory: str | float | None) -> int:
    """Bytes meant by `"2GB"`, `"512MiB"` or a number; half the machine's for None."""
    if memory is None:
        return _machine_memory() // 2
    match = _SIZE.fullmatch(str(memory))
    if not match or not 0 < float(match[1]) < 1e30:
        raise DataError(f'--memory takes a size such as "2GB" or "500MB", not {quoted(memory)}.')
    power = "kmgt".index(match[2].lower()) + 1 if match[2] else 0
    return int(float(match[1]) * (1024 if match[3] else 1000) ** power)


def require_memory(needed: float, limit: int, job: str, advice: str = "") -> None:
    """Refuse a job before it allocates."""
    if needed > limit:
        raise DataError(
            f"{job} needs about {byte_size(needed)} of memory, and the limit is {byte_size(limit)}.\n"
            f"Raise --memory{', or ' + advice if advice else ''}."
        )


@cache
def _machine_memory() -> int:
    import psutil

    total = int(psutil.virtual_memory().total)
    allowed = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.is_file() else ""
    return min(total, int(allowed)) if allowed.isdigit() else total
