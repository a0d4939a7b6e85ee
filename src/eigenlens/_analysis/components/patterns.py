"""The components of a gridded field, as maps."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from eigenlens._arguments import check_choice
from eigenlens._errors import DataError
from eigenlens._model.model import Count, Model, state_of
from eigenlens._model.state import component_names
from eigenlens._sources.files.opening import require_extra


def patterns(
    model: Model, n_components: Count = None, view: Literal["directions", "moves", "correlations"] = "directions"
) -> Any:
    """The kept components of a field as an xarray DataArray of maps, along `component`. Masked cells are NaN.

    Args:
        view: "directions" are the unit eigenvectors of the weighted field, or EOFs. "moves" are how far one standard
            deviation of the score moves each cell, in the field's units. "correlations" are each cell's with the score.
    """
    fit = state_of(model)
    check_choice(view, ("directions", "moves", "correlations"), "view")
    if (field := fit.layout.field) is None:
        raise DataError("Patterns are for a field: an xarray DataArray or a NetCDF file. A table has `loadings`.")
    require_extra("fields", "patterns", "xarray")
    count = fit.count(n_components, 1)
    matrix = fit.keeping(count).correlations if view == "correlations" else getattr(fit, view)[:, :count]
    units = field.units if view == "moves" and fit.recipe.keeps_units else ""
    maps = field.labelled(fit.layout.fold(np.array(matrix.T)), "component", component_names(count), view, units)
    return maps.assign_coords(share=("component", fit.shares[:count]))
