"""AnnData objects and .h5ad files: a matrix with names for its columns and a table about its rows."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from eigenlens._errors import DataError
from eigenlens._memory import memory_limit, require_memory
from eigenlens._sources.files.opening import explaining, require_extra
from eigenlens._sources.formats.arrays import array_table, is_lazy
from eigenlens._sources.formats.dataframes import frame_table
from eigenlens._sources.read_options import ReadOptions
from eigenlens._sources.source import InMemory
from eigenlens._table.column_names import made_distinct
from eigenlens._table.table import Table
from eigenlens._text.notes import Note
from eigenlens._text.wording import printable


def anndata_source(data: Any, options: ReadOptions) -> InMemory:
    matrix = data.X
    if data.isbacked and matrix is not None:
        matrix = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix[:]
    source = annotated_matrix(matrix, data.obs, data.var_names, options, "The AnnData object")
    source.may_change = True
    return source


def h5ad_file(path: Path, options: ReadOptions, origin: str | None = None) -> InMemory:
    """Reads X, obs and the names alone. A file's layers and embeddings are often several times their size."""
    origin = origin or printable(path.name)
    require_extra("anndata", origin, "anndata")
    import h5py
    from anndata.io import read_elem

    if not h5py.is_hdf5(path):
        raise DataError(f"{origin} is not an .h5ad file: it is not in the HDF5 format.")
    with explaining(origin, "AnnData"), h5py.File(path, "r") as file:
        stored = file.get("X")
        arrays = [] if stored is None else [stored] if isinstance(stored, h5py.Dataset) else stored.values()
        require_memory(sum(array.nbytes for array in arrays), memory_limit(None), f"Loading {origin}")
        matrix = None if stored is None else read_elem(stored)
        if matrix is not None and hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)  # damaged indices would crash SciPy's compiled code
        source = annotated_matrix(matrix, read_elem(file["obs"]), read_elem(file["var"]).index, options, origin)
    source.paths = (path.absolute(),)
    return source


def annotated_matrix(
    matrix: Any, obs: Any, names: Any, options: ReadOptions, origin: str, notes: tuple[Note, ...] = ()
) -> InMemory:
    if matrix is None or is_lazy(matrix):
        raise DataError(f"{origin} has no X in memory to analyse. Set X to the layer that you want.")
    source = InMemory(partial(_table, matrix, obs, list(names), origin, notes), options)
    source.kind, source.annotated, source.takes = "array", True, frozenset(["missing_values", "multiply"])
    return source


def _table(matrix: Any, obs: Any, names: list[Any], origin: str, said: tuple[Note, ...], options: ReadOptions) -> Table:
    names, notes = made_distinct(names, origin)
    details = frame_table(obs, ReadOptions(), origin).details(taken=names) if len(obs.columns) else {}
    table = array_table(matrix, options, origin)
    return replace(
        table, names=names, others=details, order=[*names, *details], row_names=obs.index, notes=(*said, *notes)
    )
