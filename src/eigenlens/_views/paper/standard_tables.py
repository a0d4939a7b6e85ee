"""The standard tables of a fit, with their titles and headings as messages."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from eigenlens._analysis.components.rotation import Rotation, cutoff_remark, is_oblique
from eigenlens._analysis.components.standard_tables import HEADINGS, NotedFrame, standard_tables
from eigenlens._core.backend import Array
from eigenlens._model.model import Model, state_of
from eigenlens._text.messages import Message
from eigenlens._text.wording import printable
from eigenlens._views.paper.table import PaperTable
from eigenlens._views.shared.captions import Label

_TITLES = {
    "adequacy": Message("KMO and Bartlett's Test"),
    "communalities": Message("Communalities"),
    "variance": Message("Total Variance Explained"),
    "loadings": Message("Component Matrix"),
    "rotated": Message("Rotated Component Matrix"),
    "structure": Message("Structure Matrix"),
    "correlations": Message("Component Correlation Matrix"),
    "coefficients": Message("Component Score Coefficient Matrix"),
}
# Nobody prints a row for each of more columns than this.
MOST_COLUMNS = 200
# Numbers from this range read well with three decimals.
_EVERYDAY = (0.1, 1e6)


def paper_tables(model: Model, rotation: Rotation | None, cutoff: float | None = None) -> list[PaperTable]:
    """With a `cutoff`, the rotated matrix is sorted and has blanks."""
    found = {name: _arranged(name, noted) for name, noted in standard_tables(model, rotation).items()}
    found["adequacy"] = replace(found["adequacy"], decimals=[[3], [3], [0], [3]], p_values=[[0], [0], [0], [1]])
    if rotation is not None:
        found["rotated"] = _rotated(model, found["rotated"], rotation, cutoff)
    return list(found.values())


def _arranged(name: str, noted: NotedFrame) -> PaperTable:
    frame, grouped = noted.frame, noted.frame.columns.nlevels > 1
    corner: dict[str, Label] = {"adequacy": "", "variance": Message("Component"), "correlations": Message("Component")}
    values = frame.to_numpy(float)
    return PaperTable(
        name,
        _TITLES[name],
        corner.get(name, Message("Variable")),
        [HEADINGS[label] if name == "adequacy" else printable(label) for label in frame.index],
        [HEADINGS.get(heading, heading) for heading in frame.columns.get_level_values(-1)],
        values,
        [_decimals(column) for column in values.T] if grouped else _decimals(values),
        noted.notes,
        [HEADINGS[heading] for heading in frame.columns.get_level_values(0)] if grouped else (),
    )


def _decimals(values: Array) -> int | None:
    return 3 if _EVERYDAY[0] <= np.abs(np.nan_to_num(values)).max() < _EVERYDAY[1] else None


def _rotated(model: Model, table: PaperTable, rotation: Rotation, cutoff: float | None) -> PaperTable:
    table = replace(table, title=Message("Pattern Matrix")) if is_oblique(rotation) else table
    if cutoff is None:
        sizes = np.abs(table.values)
        largest = (sizes == sizes.max(axis=1, keepdims=True)) & (sizes > 0)
        return replace(
            table, bold=largest, notes=[*table.notes, Message("Each variable's largest loading is in bold.")]
        )
    kept = rotation.table(cutoff).iloc[:, :-1]
    order = state_of(model).column_index().get_indexer(kept.index)
    notes = [*table.notes, cutoff_remark(rotation, cutoff, communalities=False)]
    return replace(table.part(order), values=kept.to_numpy(), notes=notes)
