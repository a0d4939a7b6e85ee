"""safetensors and .npz files."""

from __future__ import annotations

import zipfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._memory import memory_limit, require_memory
from eigenlens._sources.files.opening import require_extra
from eigenlens._sources.formats.variables.variable import Variable


def safetensors_variables(path: Path, origin: str) -> dict[str, Variable]:
    require_extra("formats", origin, "safetensors", "ml_dtypes")
    from safetensors import safe_open

    with safe_open(path, "np") as file:
        shapes = {name: tuple(file.get_slice(name).get_shape()) for name in file.keys()}  # noqa: SIM118 (it is no dict)
    return {name: Variable(shape, rows=partial(_rows, path, name)) for name, shape in shapes.items()}


def _rows(path: Path, name: str, rows: slice) -> Any:
    import ml_dtypes  # noqa: F401 (it gives NumPy its bfloat16)
    from safetensors import safe_open

    with safe_open(path, "np") as file:
        return file.get_slice(name)[rows]


def npz_variables(path: Path, origin: str) -> dict[str, Variable]:
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    require_memory(size, memory_limit(None), f"Unpacking {origin}")
    with np.load(path) as arrays:
        if "format" not in arrays or "shape" not in arrays:
            return {name: Variable.holding(arrays[name]) for name in arrays.files}
    from scipy.sparse import load_npz

    matrix = load_npz(path)
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return {path.stem: Variable.holding(matrix)}
