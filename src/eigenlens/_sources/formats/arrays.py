"""NumPy, sparse and device arrays."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np

from eigenlens._arguments import check_sparse
from eigenlens._errors import DataError
from eigenlens._sources.read_options import FOR_ARRAYS, ReadOptions
from eigenlens._sources.source import InMemory
from eigenlens._table.column_names import refuse_duplicates
from eigenlens._table.row_places import RowPlaces
from eigenlens._table.table import EXACT_INTEGERS, Array, Table
from eigenlens._text.advice import option
from eigenlens._text.wording import counted, in_sentence, printable

_MOST_DIMENSIONS = 4


def array_source(data: Any, options: ReadOptions, origin: str = "The data") -> InMemory:
    values = numeric_array(data, origin)
    shape = tuple(int(length) for length in values.shape)
    check_shape(shape, origin)
    source = InMemory(partial(_flat_table, values, origin=origin), options)
    source.kind, source.returns_arrays, source.may_change, source.takes = "array", True, True, FOR_ARRAYS
    source.image_shape = shape[1:] if len(shape) > 2 else None
    return source


def check_shape(shape: tuple[int, ...], origin: str) -> None:
    if not 2 <= len(shape) <= _MOST_DIMENSIONS:
        raise DataError(
            f"{origin} has the shape {shape}, but PCA needs rows and columns, or a stack of images.\n"
            "Use reshape(-1, 1) for one column."
        )
    if not math.prod(shape[1:]):
        raise DataError(f"{origin} has no columns.")


def array_table(data: Any, options: ReadOptions, origin: str) -> Table:
    return _flat_table(numeric_array(data, origin), options, origin)


def _flat_table(values: Any, options: ReadOptions, origin: str) -> Table:
    if len(values.shape) > 2:
        flat = (values.shape[0], math.prod(values.shape[1:]))
        values = (
            values.reshape(flat) if hasattr(values, "reshape") else values.__array_namespace__().reshape(values, flat)
        )
    return Table(without_missing(values, options), column_names(values.shape[1], options, origin), RowPlaces((origin,)))


def column_names(width: int, options: ReadOptions, origin: str) -> Sequence[Hashable]:
    names = options.column_names
    if names is None:
        return range(width)
    if len(names) != width:
        raise DataError(
            f"{option('column_names')} has {counted(len(names), 'name')}, but {in_sentence(origin)} has"
            f" {counted(width, 'column')}."
        )
    refuse_duplicates(names, origin)
    return names


def check_array_like(data: Any, origin: str = "The data") -> None:
    """NumPy would take any object with a length for nested lists, and could search it for ever."""
    if hasattr(data, "tocsr"):
        check_sparse(data, origin)
    item = data
    for _ in range(_MOST_DIMENSIONS):
        if isinstance(item, Sequence) and not isinstance(item, str | bytes) and len(item):
            item = item[0]
    is_array = any(hasattr(type(item), name) for name in ("__array__", "__array_interface__", "__dlpack__", "tocsr"))
    if (hasattr(item, "__len__") and not isinstance(item, Sequence) and not is_array) or is_anndata(item):
        raise DataError(f"{origin} is not a table, an array of numbers or a path: it is {type(item).__name__}.")


def is_lazy(data: object) -> bool:
    """Whether it is a Dask array or frame. xarray speaks Dask's protocol too, and is read as a field."""
    return hasattr(type(data), "to_delayed") and hasattr(type(data), "__dask_graph__")


def is_anndata(data: object) -> bool:
    return any(kind.__name__ == "AnnData" for kind in type(data).__mro__)


def numeric_array(data: Any, origin: str = "The data") -> Any:
    """Real numbers in an array that the solvers take, without a copy where possible. Masked cells become NaN."""
    if type(data) is np.ndarray and data.dtype.char in "fd" and data.dtype.byteorder == "=":
        return data
    check_array_like(data, origin)
    if hasattr(data, "tocsr") and data.ndim == 2:
        values = data.tocsr() if data.dtype.kind != "b" else data.tocsr().astype(np.float32)
        if not values.has_canonical_format:
            values = values.copy()
            values.sum_duplicates()
    elif isinstance(data, np.ma.MaskedArray):
        values = np.asarray(data.data)
        if np.ma.is_masked(data):
            values = np.where(data.mask, np.nan, numeric_array(data.filled(data.compressed()[:1].sum()), origin))
    elif hasattr(data, "__dlpack__") and not isinstance(data, np.ndarray):
        if "sparse" in str(getattr(data, "layout", "")):
            raise DataError(f"{origin} is a sparse tensor. Pass a SciPy sparse matrix, or a dense tensor.")
        values = data.detach() if hasattr(data, "detach") else data
        values = values.float() if "bfloat" in str(values.dtype) else values
    else:
        try:
            values = np.asarray(data)
            if values.dtype.kind in "OUS" and values.ndim:
                values = values.astype(np.float64)
        except (ValueError, TypeError) as error:
            raise DataError(f"{origin} is not a rectangle of numbers: {printable(error)}.") from None
    if "complex" in str(values.dtype):
        raise DataError(f"{origin} holds complex numbers.\nPass their real and imaginary parts as separate columns.")
    if isinstance(values.dtype, np.dtype):
        if values.dtype.kind not in "biuf" and values.dtype.name != "bfloat16":
            raise DataError(
                f"{origin} is not a table, an array of numbers or a path: it is {type(data).__name__} of"
                f" {values.dtype}."
            )
        if values.dtype.itemsize > 8:
            values = values.astype(np.float64)
    if isinstance(values, np.ndarray) and values.dtype.byteorder in "<>":  # the kernels take only the machine's own
        native = np.dtype(values.dtype.char)
        values = values.view(native) if values.dtype.isnative else values.astype(native)
    if isinstance(values, np.ndarray) and values.ndim == 2 and (cause := inexact_integers(values)):
        raise DataError(f"{origin} {cause}")
    return values


def has_large_integers(values: Array) -> bool:
    """Beyond those that float64 holds exactly."""
    if values.dtype.kind not in "iu" or values.dtype.itemsize < 8 or not values.size:
        return False
    return max(int(values.max()), -int(values.min())) > EXACT_INTEGERS


def inexact_integers(values: Array) -> str:
    """Why these integers would lose their differences as float64, or nothing if they would not."""
    if not has_large_integers(values):
        return ""
    floats = values.astype(np.float64)
    size, varies = np.abs(floats).max(axis=0), values.max(axis=0) > values.min(axis=0)
    if not np.any(varies & (size > EXACT_INTEGERS) & (np.spacing(size) > 1e-10 * floats.std(axis=0))):
        return ""
    return "holds integers beyond 2^53, whose differences float64 cannot keep.\nSubtract a common offset first."


def without_missing(values: Any, options: ReadOptions) -> Any:
    """With the numbers in `missing_values` turned into NaN, in a copy."""
    if not options.missing_values:
        return values
    from eigenlens._sources.grid.cells.classify import missing_numbers

    numbers = missing_numbers(options.missing_values)
    if isinstance(values, np.ndarray):
        return np.where(
            np.isin(values, np.array(numbers, None if values.dtype.kind in "biu" else values.dtype)), np.nan, values
        )
    if hasattr(values, "tocsr"):
        if 0 in numbers or np.isin(values.data, numbers).any():
            raise DataError(
                f"A sparse matrix cannot hold gaps, and this one has cells that {option('missing_values')} names."
            )
        return values
    from array_api_compat import array_namespace

    xp = array_namespace(values)
    with values.device if hasattr(values.device, "use") else nullcontext():  # CuPy needs its GPU made current
        values = values if xp.isdtype(values.dtype, "real floating") else xp.astype(values, xp.float64)
        for number in numbers:
            values = xp.where(values == number, xp.full_like(values, math.nan), values)
    return values
