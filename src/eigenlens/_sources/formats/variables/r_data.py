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

_USUAL_EXPANSION = 10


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
        yield name, Variable.holding(value.set_axis(list(map(str, value.columns)), axis=1))
    elif hasattr(value, "to_pandas") and value.ndim == 2:  # a matrix with names
        yield name, Variable.holding(value.to_pandas().rename_axis(index=None, columns=None))
    elif getattr(value, "ndim", 0) > 1 and value.dtype.kind in "biuf":
        yield name, Variable.holding(getattr(value, "values", value))


def _days(values: Any, attributes: Any) -> Any:
    return _times(values * 86_400.0, {})


def _times(values: Any, attributes: Any) -> Any:
    import pandas as pd

    times, zone = pd.to_datetime(np.ma.filled(values * 1.0, np.nan), unit="s"), attributes.get("tzone", [""])[0]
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
