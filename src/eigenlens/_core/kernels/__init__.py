"""Optional compiled loops for the products that BLAS and SciPy do slowly. Without them, NumPy does the same work."""

import importlib
from typing import Any

try:
    compiled: Any = importlib.import_module("eigenlens._core.kernels._compiled")
except ImportError:
    compiled = None


def in_use() -> str:
    return "no compiled kernels" if compiled is None else f"{compiled.instructions()} kernels"
