"""Rows that lie too far along the components (T²) or from them (Q): a map, a count and a table."""

from __future__ import annotations

import operator
from dataclasses import dataclass

import numpy as np

from eigenlens._analysis.outliers import Screen
from eigenlens._core.backend import Array
from eigenlens._core.statistics.limits import distances
from eigenlens._errors import DataError
from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA
from eigenlens._model.model import Model, diagnostics_of, fit_of, rows_of
from eigenlens._sources.table import Table
from eigenlens._text.messages import Message
from eigenlens._text.wording import clipped
from eigenlens._views.captions import Caption, captioned, quoting, sentences
from eigenlens._views.rows import NamedRows, shown_rows

_MOST_NAMED = 8
_REASON_LENGTH = 200


@dataclass(frozen=True)
class OutlierMap:
    """Square roots turn the squared distances into distances, so a few far rows do not squeeze the rest."""

    points: Array  # (rows, 2): √T² and √Q
    limits: tuple[float, float]  # likewise
    flagged: Array
    named: NamedRows  # the worst first
    x_title: Message
    y_title: Message
    caption: Caption


@dataclass(frozen=True)
class OutlierCount:
    flagged: int  # among all rows, not only the shown ones
    message: Message


@dataclass(frozen=True)
class Outlier:
    label: str
    t2: float
    q: float
    reason: str


@dataclass(frozen=True)
class OutlierTable:
    header: tuple[Message, ...]
    rows: list[Outlier]  # the worst first


def outlier_map(model: Model, alpha: float = DEFAULT_ALPHA) -> OutlierMap:
    fit = fit_of(model)
    rows = shown_rows(model)
    screen = Screen.of(model, alpha, new=not rows_of(model).training)
    t2_limit, q_limit = screen.t2_limit, screen.q_limit
    if np.isnan(q_limit) or np.isnan(t2_limit):
        raise DataError("The limits are undefined with so many components kept. Lower n_components (-k).")
    t2, q = distances(fit.decomposition, rows.values)
    flagged = (t2 > t2_limit) | (q > q_limit)
    worst = np.argsort(-np.maximum(t2 / t2_limit, q / q_limit))[:_MOST_NAMED]
    chance = Message("An ordinary row passes each dashed limit with probability {alpha:g}.", alpha=alpha)
    return OutlierMap(
        points=np.sqrt(np.column_stack([t2, q])),
        limits=(t2_limit**0.5, q_limit**0.5),
        flagged=flagged,
        named=rows.named(worst[flagged[worst]]),
        x_title=Message("√T²: distance along the components"),
        y_title=Message("√Q: distance from them"),
        caption=captioned(Message("Outliers"), chance, rows.remark),
    )


def outlier_count(model: Model) -> OutlierCount:
    screen = Screen.of(model, DEFAULT_ALPHA, new=False)

    def count(table: Table) -> int:
        t2, q = distances(screen.fitted, table.values)
        return int(((t2 > screen.t2_limit) | (q > screen.q_limit)).sum())

    flagged = rows_of(model).fold(count, operator.add)
    against_chance = screen.notes(flagged, shown_rows(model).n_rows)
    dominance = diagnostics_of(model).screening.dominance
    return OutlierCount(flagged, sentences(*map(quoting, against_chance), *map(quoting, dominance)))


def outlier_table(model: Model, most: int) -> OutlierTable:
    rows, screen = shown_rows(model), Screen.of(model, DEFAULT_ALPHA, new=False)
    flagged = screen.judge(rows.table).assign(label=rows.labels).query("outlier")
    excess = np.maximum(flagged["t2"] / screen.t2_limit, flagged["q"] / screen.q_limit)
    worst = flagged.loc[excess.nlargest(most).index]
    header = (
        Message("Row"),
        Message("T² (limit {limit:rounded})", limit=screen.t2_limit),
        Message("Q (limit {limit:rounded})", limit=screen.q_limit),
        Message("Reason"),
    )
    return OutlierTable(
        header, [Outlier(row.label, row.t2, row.q, clipped(row.reason, _REASON_LENGTH)) for row in worst.itertuples()]
    )
