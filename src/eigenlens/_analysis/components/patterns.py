"""The components of a gridded field, as maps."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from eigenlens._analysis.components.rotation import Rotation, turn_of
from eigenlens._arguments import check_choice
from eigenlens._errors import DataError
from eigenlens._model.model import Count, Model, state_of
from eigenlens._model.state import component_names
from eigenlens._sources.files.opening import require_extra
from eigenlens._text.advice import option


def patterns(
    model: Model | Rotation,
    n_components: Count = None,
    view: Literal["directions", "moves", "correlations"] = "directions",
) -> Any:
    """The kept components of a field as an xarray DataArray of maps, along `component`. Masked cells are NaN.

    Args:
        model: Or a Rotation of one, whose "directions" are its loadings scaled to length 1.
        view: "directions" are the unit eigenvectors of the weighted field, or EOFs. "moves" are how far one standard
            deviation of the score moves each cell, in the field's units. "correlations" are each cell's with the score.
    """
    rotated = model if isinstance(model, Rotation) else None
    fit = state_of(model._model if isinstance(model, Rotation) else model)
    check_choice(view, ("directions", "moves", "correlations"), "view")
    if (field := fit.layout.field) is None:
        raise DataError("Patterns are for a field: an xarray DataArray or a NetCDF file. A table has `loadings`.")
    require_extra("fields", "patterns", "xarray")
    if rotated is not None and n_components is not None:
        raise DataError(f"A rotation has its count of components already. Leave out {option('n_components')}.")
    count = fit.count(n_components, 1) if rotated is None else len(turn_of(rotated))
    matrix = fit.keeping(count).correlations if view == "correlations" else getattr(fit, view)[:, :count]
    units = field.units if view == "moves" and fit.recipe.keeps_units else ""
    names, shares = component_names(count), fit.shares[:count]
    if rotated is not None:
        loadings, names = rotated.loadings.to_numpy(), list(rotated.loadings.columns)
        shares, turn = rotated.variance.to_numpy() / fit.decomposition.total, turn_of(rotated)
        turn = turn @ rotated.correlations.to_numpy() if view == "correlations" else turn
        matrix = loadings / np.linalg.norm(loadings, axis=0) if view == "directions" else matrix @ turn
    maps = field.labelled(fit.layout.fold(np.array(matrix.T)), "component", names, view, units)
    return maps.assign_coords(share=("component", shares))
