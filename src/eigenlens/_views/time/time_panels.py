"""Lines through time: scores, a position's history, and the results of a rolling fit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenlens._analysis.rolling.rolling import Rolling, basis_of, yields_of
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.model import Model, state_of
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.wording import short_labels
from eigenlens._views.shared.captions import Caption, Label, captioned
from eigenlens._views.shared.provenance import new_rows_remark
from eigenlens._views.shared.sample_rows import RowAxis, ShownRows, shown_rows
from eigenlens._views.shared.select_columns import NAME_LENGTH
from eigenlens._views.shared.terms import component_label, component_name, first_components_remark, shares_remark

USUAL_Z = 2
_MOST_SCORES, _MOST_COMPONENTS, _MOST_COLUMNS = 6, 6, 30
_Z_REACH = 3


@dataclass(frozen=True)
class TimePanel:
    title: Message
    values: Array  # (rows, lines)
    rules: tuple[float, ...] = ()  # heights to mark


@dataclass(frozen=True)
class TimePanels:
    """Panels over one axis."""

    along: RowAxis
    panels: list[TimePanel]
    caption: Caption


@dataclass(frozen=True)
class RollingPanels:
    lines: TimePanels
    labels: list[Message]  # of the components
    judged: Array  # the places of the rows that have z-scores
    z_scores: Array  # (columns, rows)
    reach: float  # of the colours
    column_labels: list[Label]
    z_title: Message


def scores_over_time(
    model: Model, n_components: int | None, rows: ShownRows | None = None, most: int = _MOST_SCORES
) -> TimePanels:
    fit, rows = state_of(model), rows or shown_rows(model)
    wanted = fit.count(n_components, 1)
    count, incomplete = min(wanted, most), int(rows.incomplete.sum())
    scores = fit.projection(count, fit.whiten).scores(rows.values)
    caption = captioned(
        Message("Scores over time" if rows.all_dated else "Scores in the order of the rows"),
        Message("Each line is one component's score. The analysis is of {basis}.", basis=fit.recipe.basis),
        shares_remark(fit),
        Message("Scores are whitened.") if fit.whiten else None,
        first_components_remark(count, wanted),
        new_rows_remark(model),
        Message("{count:# row has|# rows have} estimated cells.", count=incomplete) if incomplete else None,
        rows.remark,
    )
    return TimePanels(
        rows.along, [TimePanel(component_label(fit, k), scores[:, [k]], (0,)) for k in range(count)], caption
    )


def history(result: pd.DataFrame) -> TimePanels:
    if not isinstance(result, pd.DataFrame) or not {"level", "change", "z_score"} <= set(result) or result.empty:
        raise DataError(f"The result of eigenlens.history is needed here, not {type(result).__name__}.")
    in_bp, last = result.attrs.get("unit") == "bp", result.iloc[-1]
    panels = [
        TimePanel(
            Message("level of the position, bp" if in_bp else "level of the position"), result[["level"]].to_numpy()
        ),
        TimePanel(Message("change, bp" if in_bp else "change"), result[["change"]].to_numpy(), (0,)),
        TimePanel(Message("z-score"), result[["z_score"]].to_numpy(), (-USUAL_Z, 0, USUAL_Z)),
    ]
    caption = captioned(
        Message("The position through time"),
        Message("The last level, at {date:label}, is {level:rounded}.", date=last.name, level=last["level"]),
        Message("Each z-score sets the level against its mean and standard deviation up to that date."),
    )
    return TimePanels(_along(result.index), panels, caption)


def rolling(result: Rolling) -> RollingPanels:
    yields, (n_windows, total) = yields_of(result), result.shares.shape
    if n_windows < 3:
        raise DataError(f"A figure needs at least 3 windows. Lower {option('window')}.")
    count, width = min(total, _MOST_COMPONENTS), result.z_scores.shape[1]
    shown = np.unique(np.linspace(0, width - 1, min(width, _MOST_COLUMNS)).round().astype(int))
    caption = captioned(
        Message("Rolling fits of {basis}", basis=basis_of(result)),
        Message("Each window is dated by its last row."),
        Message("A residual is judged by the window before it, and set against the earlier residuals."),
        None if yields is None else yields.reading,
        first_components_remark(count, total),
        Message("Shows {shown} of the {total:count} columns, evenly spaced.", shown=len(shown), total=width)
        if len(shown) < width
        else None,
    )
    panels = [
        TimePanel(Message("share, %"), 100 * result.shares.to_numpy()[:, :count]),
        TimePanel(Message("drift, degrees"), result.drift.to_numpy()[:, :count]),
    ]
    return RollingPanels(
        lines=TimePanels(_along(result.shares.index), panels, caption),
        labels=[component_name(k) for k in range(count)],
        judged=_along(result.z_scores.index, first=2).places,
        z_scores=result.z_scores.to_numpy().T[shown],
        reach=_Z_REACH,
        column_labels=list(short_labels(result.z_scores.columns[shown], NAME_LENGTH)),
        z_title=Message("z-score of the residual"),
    )


def _along(labels: Any, first: int = 1) -> RowAxis:
    """Dates and row numbers are their own places. Other labels are counted from `first`."""
    if isinstance(labels, pd.PeriodIndex):
        labels = labels.to_timestamp()
    if isinstance(labels, pd.DatetimeIndex):
        return RowAxis(labels.tz_localize(None).to_numpy(), None)
    if labels.dtype.kind == "i" and labels.is_monotonic_increasing:
        return RowAxis(labels.to_numpy(), Message("row"))
    return RowAxis(np.arange(len(labels)) + first, Message("place among the rows"))
