"""The user's `palette`, as colours for groups or as a scale for numbers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import Colormap, LinearSegmentedColormap, ListedColormap, is_color_like

from eigenlens._errors import DataError
from eigenlens._table.column_names import Names
from eigenlens._text.advice import option
from eigenlens._text.wording import as_list, counted, listed, quoted
from eigenlens._views.score_plot.groups import FEW_GROUPS, Groups
from eigenlens._views.shared.palette import GREY
from eigenlens.plots._helpers.style import colour

# A map with more colours than this is a continuous one. Its ends are often too pale or too dark for a point.
_MOST_LISTED, _END_MARGIN = 32, 0.08


def group_colours(groups: Groups, palette: Any = None) -> list[Any]:
    """One for each of the labels. Rows that are left over from the groups are grey."""
    count = len(groups.levels)
    if palette is None:
        colours = [colour(number) for number in range(count)]
    elif hasattr(palette, "items"):  # a dict or a Series
        colours = _by_level(groups, dict(palette.items()))
    elif (scale := _colour_map(palette)) is not None and scale.N > _MOST_LISTED:
        colours = list(scale(np.linspace(_END_MARGIN, 1 - _END_MARGIN, count)))
    else:
        given = _colours(palette) if scale is None else list(scale(np.arange(scale.N)))
        if len(given) < min(count, FEW_GROUPS):
            raise DataError(f"{option('palette')} has {counted(len(given), 'colour')}, too few for {count} groups.")
        colours = [given[number % len(given)] for number in range(count)]
    return colours + [GREY] * (len(groups.labels) - count)


def colour_scale(palette: Any = None) -> Colormap:
    if isinstance(palette, Mapping):
        raise DataError(
            f"For numbers, {option('palette')} takes the name of a colour map, or colours from low to high."
        )
    if (scale := _colour_map(matplotlib.rcParams["image.cmap"] if palette is None else palette)) is not None:
        return scale
    colours = _colours(palette)
    return LinearSegmentedColormap.from_list("palette", colours) if len(colours) > 1 else ListedColormap(colours)


def _colour_map(palette: Any) -> Colormap | None:
    if isinstance(palette, str):
        return matplotlib.colormaps.get(palette)
    return palette if isinstance(palette, Colormap) else None


def _colours(palette: Any) -> list[Any]:
    colours = as_list(palette)
    for unknown in (given for given in colours or [palette] if not is_color_like(given)):
        raise DataError(
            f'{option("palette")} takes a Matplotlib colour map, such as "Set2", or colours such as "teal" and'
            ' "#d55e00",'
            f" not {quoted(unknown)}."
        )
    return colours


def _by_level(groups: Groups, palette: Mapping[Any, Any]) -> list[Any]:
    """A palette may serve several tables, so it may name groups that this one lacks."""
    named = Names(list(palette), "palette")
    keys = [named.get(level) for level in groups.levels]
    if unnamed := [level for level, key in zip(groups.levels, keys, strict=True) if key is None]:
        raise DataError(
            f"{option('palette')} gives no colour for {listed(map(quoted, unnamed))}. Give one for each group."
        )
    return _colours([palette[key] for key in keys])
