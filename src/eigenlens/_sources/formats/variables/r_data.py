"""R's .rds and .RData files."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._memory import memory_limit, require_memory
from eigenlens._sources.files.opening import require_extra
from eigenlens._sources.formats.variables.variable import Variable

_USUAL_EXPANSION, _FEWEST_RATINGS = 10, 3


def r_variables(path: Path, origin: str) -> dict[str, Variable]:
    require_extra("formats", origin, "rdata")
    require_memory(_USUAL_EXPANSION * path.stat().st_size, memory_limit(None), f"Loading {origin}")
    import rdata

    classes: dict[Any, Any] = {
        "Date": _days,
        "POSIXct": _times,
        "integer64": _long_integers,
        "dgCMatrix": _sparse,
        "ts": _series,
        "data.frame": _frame,
        "haven_labelled_spss": _without_declared_gaps,
    }
    found: dict[str, Variable] = {}
    with warnings.catch_warnings(action="ignore"):  # of other classes, whose plain values serve
        parsed = rdata.parser.parse_data(path.read_bytes())
        convert = partial(rdata.conversion.convert, constructor_dict={**rdata.conversion.DEFAULT_CLASS_MAP, **classes})
        if parsed.object.info.type.name != "LIST":  # the one object of an .rds file
            content = convert(parsed)
            return dict(_within(content, "" if isinstance(content, dict | list) else path.stem))
        pair = parsed.object
        while pair.tag is not None:
            (value, rest), name = pair.value, convert(replace(parsed, object=pair.tag))
            with suppress(AssertionError, NotImplementedError):  # a workspace also holds functions and fitted models
                found |= _within(convert(replace(parsed, object=value)), str(name))
            pair = rest
    return found


def _within(value: Any, name: str) -> Iterator[tuple[str, Variable]]:
    import pandas as pd

    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _within(part, f"{name}/{key}".lstrip("/"))
    elif isinstance(value, pd.DataFrame):
        yield name, Variable.holding(value)
    elif hasattr(value, "to_pandas") and value.ndim == 2:  # a matrix with names
        yield (
            name,
            Variable.holding(value.copy(data=_quiet(value.values)).to_pandas().rename_axis(index=None, columns=None)),
        )
    elif getattr(value, "ndim", 0) > 1 and value.dtype.kind in "biuf":
        yield name, Variable.holding(_quiet(getattr(value, "values", value)))


def _frame(columns: Any, attributes: Any) -> Any:
    """A column may be a matrix, as spectra are and as `scale` leaves one. Several ordered factors are ratings."""
    from rdata.conversion import dataframe_constructor

    flat: dict[str, Any] = {}
    ratings = sum(bool(getattr(cells, "ordered", False)) for cells in columns.values()) >= _FEWEST_RATINGS
    for name, cells in columns.items():
        if cells.ndim == 2:
            parts = np.asarray(cells).T
            flat |= {f"{name}[{at}]" if len(parts) > 1 else str(name): _quiet(part) for at, part in enumerate(parts)}
        elif ratings and getattr(cells, "ordered", False):
            flat[str(name)] = np.where(cells.codes < 0, np.nan, cells.codes + 1.0)
        else:
            flat[str(name)] = _quiet(cells)
    return dataframe_constructor(flat, attributes)


def _quiet(values: Any) -> Any:
    """R's NA is a signalling NaN, of which NumPy warns in every sum."""
    return (
        np.where(np.isnan(values), np.nan, values)
        if isinstance(values, np.ndarray) and values.dtype.kind == "f"
        else values
    )


def _without_declared_gaps(values: Any, attributes: Any) -> Any:
    if values.dtype.kind not in "iuf":
        return values
    values, (low, high) = np.ma.filled(_quiet(values) * 1.0, np.nan), attributes.get("na_range", (np.nan, np.nan))
    return np.where(
        np.isin(values, attributes.get("na_values", [])) | ((low <= values) & (values <= high)), np.nan, values
    )


def _days(values: Any, attributes: Any) -> Any:
    return _times(_quiet(values) * 86_400.0, {})


def _times(values: Any, attributes: Any) -> Any:
    import pandas as pd

    times, zone = pd.to_datetime(np.ma.filled(_quiet(values) * 1.0, np.nan), unit="s"), attributes.get("tzone", [""])[0]
    return (times.tz_localize("UTC").tz_convert(str(zone)) if zone else times).array


def _long_integers(values: Any, attributes: Any) -> Any:
    """The package bit64 keeps them in the bits of doubles, with the least for NA."""
    import pandas as pd

    integers = np.asarray(values).view(np.int64)
    return pd.arrays.IntegerArray(integers, integers == np.iinfo(np.int64).min)


def _sparse(matrix: Any, attributes: Any) -> Any:
    from scipy.sparse import csc_array

    values = csc_array((matrix.x, matrix.i, matrix.p), tuple(matrix.Dim))
    values.check_format(full_check=True)
    return values


def _series(values: Any, attributes: Any) -> Any:
    return values
