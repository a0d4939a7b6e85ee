"""MATLAB's .mat files."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eigenlens._memory import memory_limit, require_memory
from eigenlens._sources.formats.variables.hdf5 import hdf5_variables
from eigenlens._sources.formats.variables.variable import Variable


def matlab_variables(path: Path, origin: str) -> dict[str, Variable]:
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import matfile_version

    if matfile_version(str(path))[0] == 2:  # version 7.3
        return hdf5_variables(path, origin)
    cells = sum(math.prod(shape) for _, shape, kind in whosmat(str(path)) if kind != "sparse")
    require_memory(8 * cells, memory_limit(None), f"Loading {origin}")
    content = loadmat(str(path), struct_as_record=True, spmatrix=False)
    return {name: found for key, value in content.items() if key[:2] != "__" for name, found in _within(value, key)}


def _within(value: Any, name: str) -> Iterator[tuple[str, Variable]]:
    if value.dtype.names and value.size == 1:  # a struct
        for field in value.dtype.names:
            if hasattr(part := value.item()[value.dtype.names.index(field)], "dtype"):
                yield from _within(part, f"{name}/{field}")
    elif value.dtype.kind in "biufc":
        if hasattr(value, "check_format"):
            value.check_format(full_check=True)
        yield name, Variable.holding(value)
