"""The weight of each analysed column: as the user gave it, or by a field's latitude."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._prepare.columns.maturities import same_maturity
from eigenlens._prepare.steps.reshape.choose_columns import ChooseColumns
from eigenlens._sources.formats.fields import aligned, is_xarray
from eigenlens._table.column_names import Names
from eigenlens._table.field import Field
from eigenlens._text.advice import option
from eigenlens._text.notes import Note
from eigenlens._text.wording import counted, printable, quoted

# A pole has no area. With this much it changes no share, and can still be reconstructed.
_LEAST_COSINE = 1e-10


@dataclass(frozen=True)
class ColumnWeights:
    names: Sequence[Hashable]
    values: Array
    note: Note

    def of(self, columns: Sequence[Hashable]) -> Array | None:
        """None where they are all 1."""
        at = {name: position for position, name in enumerate(self.names)}
        values = self.values[[at[name] for name in columns]]
        return None if (values == 1).all() else values


def column_weights(given: Any, roles: ChooseColumns, shape: Any, field: Field | None) -> ColumnWeights | None:
    """`shape` is that of one row, if its cells are a grid."""
    if given is None:
        return None if field is None else _by_latitude(field, roles.columns)
    if roles.categorical:
        raise DataError(f"{option('column_weights')} cannot go with {option('categorical')}, which sets the weights.")
    try:
        values = _parsed(given, roles, shape, field)
    except DataError:
        raise
    except (TypeError, ValueError) as error:
        raise DataError(f"{option('column_weights')} takes a number for each column: {printable(error)}.") from None
    if (values < 0).any() or np.isinf(values).any() or not (values > 0).any():
        raise DataError(f"{option('column_weights')} must be finite and not negative, and not all of them zero.")
    note = Note("column_weights", "No column was weighted, since all the weights are 1.")
    if (values != 1).any():
        template = "The columns were multiplied by weights from {least:rounded} to {most:rounded}, after any scaling."
        note = Note("column_weights", template, least=values[values > 0].min(), most=np.nanmax(values))
    return ColumnWeights(roles.columns, values, note)


def _by_latitude(field: Field, cells: Sequence[Hashable]) -> ColumnWeights:
    if (name := field.geographic("latitude")) is None:
        template = (
            "No coordinate was recognised as a latitude, so the cells count equally; `column_weights` weighs them."
        )
        return ColumnWeights(cells, np.ones(len(cells)), Note("column_weights", template))
    latitudes = field.at_every_cell(name).ravel()[np.array(cells)].astype(np.float64)
    if not field.coordinates[name].attrs.get("units", "").lower().startswith("rad"):
        latitudes = np.deg2rad(latitudes)
    if (np.abs(latitudes) > np.pi / 2 + 1e-6).any():
        raise DataError(
            f"The coordinate {quoted(name)} lies beyond 90 degrees, so the cells cannot be weighted by it as a"
            " latitude.",
            options={"column_weights": 1},
        )
    template = (
        "Each cell was weighted by the root of the cosine of {name:quoted}, so that on a regular grid equal areas count"
        " equally; `column_weights=1` turns that off."
    )
    return ColumnWeights(cells, np.sqrt(np.cos(latitudes).clip(_LEAST_COSINE)), Note("latitude", template, name=name))


def _parsed(given: Any, roles: ChooseColumns, shape: Any, field: Field | None) -> Array:
    columns = roles.columns
    if field is not None and is_xarray(given):
        everywhere = given.expand_dims({dim: size for dim, size in field.sizes.items() if dim not in given.dims})
        given = aligned(everywhere, field, option("column_weights"))[0].transpose(..., *field.sizes).to_numpy()
        given = given.reshape(field.shape)
    if hasattr(given := _typed(given), "items"):
        names, values = Names(columns, "The analysed table", same_maturity), dict.fromkeys(columns, 1.0)
        for name, weight in given.items():
            values[names.find(name, f"{option('column_weights')} names")] = float(weight)
        return np.array(list(values.values()))
    numbers = np.asarray(given, np.float64)
    if numbers.size == 1:
        return np.full(len(columns), numbers.item())
    if shape is not None and numbers.shape != (len(columns),) and roles.positions is not None:
        if numbers.ndim < len(shape):
            raise ValueError(f"give them the grid's {len(shape)} dimensions, with a length of 1 where they do not vary")
        return np.broadcast_to(numbers, shape).ravel()[np.array(roles.positions)]
    if roles.reordered:
        raise ValueError("these were put in order of maturity, so name them, as in 2Y=0.5")
    if numbers.shape != (len(columns),):
        raise ValueError(f"{counted(len(columns), 'column')} to analyse, and {counted(numbers.size, 'weight')}")
    return numbers


def _typed(given: Any) -> Any:
    """As a command gives them: NAME=NUMBER pairs, or numbers. A name may hold commas."""
    texts = [given] if isinstance(given, str) else given
    if not (isinstance(texts, list | tuple) and texts and all(isinstance(text, str) for text in texts)):
        return given
    if "=" not in (text := ",".join(texts)):
        return text.split(",")
    *pairs, rest = re.split(r"=([^,=]*)(?:,|$)", text)
    if rest.strip():
        raise ValueError(f"{quoted(rest)} has none")
    return dict(zip(map(str.strip, pairs[::2]), pairs[1::2], strict=True))
