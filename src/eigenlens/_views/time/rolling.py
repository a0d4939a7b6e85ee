"""A fit in a window that moves through dated rows."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens._analysis.rolling.rolling import Rolling, Yields, rolled_again
from eigenlens._core.backend import Array
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import FittedState
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import quoting
from eigenlens._views.shared.captions import Caption, Label, captioned
from eigenlens._views.shared.provenance import left_out_remark
from eigenlens._views.shared.sample_rows import shown_rows
from eigenlens._views.shared.select_columns import shown_columns
from eigenlens._views.shared.terms import shares_remark
from eigenlens._views.time.time_panels import RollingPanels, rolling

_SHORTEST_WINDOW, _LONGEST_WINDOW = 20, 250  # about a month and a year of trading days
_FEWEST_SEPARATE_WINDOWS = 4
_ROLLED_COMPONENTS, _MOST_ROLLED_COLUMNS = 3, 100
_SHOWN_RESIDUALS = 20


@dataclass(frozen=True)
class LatestResiduals:
    z_scores: Array  # NaN where undefined
    labels: list[Label]
    y_title: Message
    caption: Caption
    reading: Message


@dataclass(frozen=True)
class RollingFit:
    shares: RollingPanels
    residuals: LatestResiduals
    cautions: Message | None


def rolling_fit(model: Model) -> RollingFit | None:
    """None unless every row is at hand and dated, and the table is long and narrow enough."""
    fit = state_of(model)
    rows, width = shown_rows(model), len(fit.columns)
    window = min(_LONGEST_WINDOW, len(rows.table) // _FEWEST_SEPARATE_WINDOWS)
    # One dimension must be left over, to hold the residuals.
    count = min(_ROLLED_COMPONENTS, fit.kept, width - 1)
    if rows.sampled or not rows.all_dated or window < _SHORTEST_WINDOW or count < 1 or width > _MOST_ROLLED_COLUMNS:
        return None
    import pandas as pd

    # The rows may be labelled by another column than their dates, and a file need not be in their order.
    dated = replace(rows.table, row_names=pd.DatetimeIndex(rows.dates))
    order = np.argsort(np.asarray(rows.table.instants), kind="stable")
    rolled = rolled_again(fit, dated.take(order), window, count)
    caption = captioned(
        Message("Shares and drift in windows of {window} rows", window=window),
        shares_remark(fit),
        Message("Each window is dated by its last row."),
    )
    shares = rolling(rolled)
    return RollingFit(
        replace(shares, lines=replace(shares.lines, caption=caption)),
        _residuals(fit, rolled, count, rows.estimated[order[-1]]),
        _cautions(fit, rolled),
    )


def _residuals(fit: FittedState, rolled: Rolling, count: int, estimated: Array) -> LatestResiduals:
    shown = shown_columns(fit, _SHOWN_RESIDUALS)
    return LatestResiduals(
        z_scores=np.where(estimated, np.nan, rolled.z_scores.iloc[-1].to_numpy())[shown.positions],
        labels=shown.labels,
        y_title=Message("z-score of the residual"),
        caption=captioned(
            Message("Residuals on {date:label}", date=rolled.z_scores.index[-1]),
            Message("Of {basis}, judged by the window that ends the row before.", basis=fit.recipe.basis),
            left_out_remark(estimated[shown.positions]),
            shown.remark,
        ),
        reading=sentences(
            Message(
                "How far each column stood from where {count:# component|# components} put it, in standard deviations.",
                count=count,
            ),
            None if fit.layout.maturities is None else Yields(bool(fit.recipe.changes), fit.in_percent).reading,
        ),
    )


def _cautions(fit: FittedState, rolled: Rolling) -> Message | None:
    said = [quoting(note) for note in rolled.notes if note.code in ("swap", "sharp_turn")]
    if fit.imputer is not None:
        said.append(
            Message(
                "Gaps here carry the whole fit's estimates; a rolling fit of the file estimates them window by window."
            )
        )
    return sentences(*said) if said else None
