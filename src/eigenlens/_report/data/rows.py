"""The explorer's rows, as the page's script takes them."""

from __future__ import annotations

from typing import Any

import numpy as np

from eigenlens._prepare.rows.match_labels import as_texts, row_labels
from eigenlens._report.charts.common import short, times
from eigenlens._report.data.explorer import Explorer
from eigenlens._views.outliers.outlier_map import KINDS, kinds_of

# Values are read in a card, and scores only drawn.
_VALUE_DIGITS = 5


def row_data(view: Explorer) -> dict[str, Any]:
    rows, positions, scaling = view.rows, view.columns.positions, view.fit.scaling
    channels: dict[str, Any] = {f"score{k}": short(scores) for k, scores in enumerate(view.scores.T)}
    channels |= {f"value{at}": short(values, _VALUE_DIGITS) for at, values in enumerate(rows.values[:, positions].T)}
    channels |= {f"extra{at}": shades.values for at, shades in enumerate(view.supplementary)}
    channels |= {"t2": short(view.distances.t2), "q": short(view.distances.q)}
    if rows.dates is not None:
        channels["along"] = times(rows.dates)
    keys = as_texts(row_labels(rows.table))
    return {
        "labels": rows.labels,
        # What --drop-rows takes, where that is not the label as it is shown.
        "keys": {row: key for row, (key, label) in enumerate(zip(keys, rows.labels, strict=True)) if key != label},
        "total": rows.n_rows,
        "channels": channels,
        "dated": rows.all_dated,
        "incomplete": np.flatnonzero(rows.incomplete),
        "kinds": {row: KINDS[kind] for row, kind in enumerate(kinds_of(view.distances).tolist()) if kind},
        "reasons": view.reasons,
        "groupings": [
            {"name": groups.column, "labels": groups.labels, "member": groups.member} for groups in view.groupings
        ],
        "extras": [shades.title for shades in view.supplementary],
        "components": {
            "titles": view.titles,
            "kept": min(view.fit.kept, view.count),
            "deviations": np.sqrt(view.components.values[: view.count]),
        },
        "columns": {
            "names": view.columns.labels,
            "total": len(view.fit.columns),
            "means": scaling.centre[positions],
            "spreads": scaling.spread[positions],
            "scales": scaling.scale[positions],
            "backward": [short(weights, _VALUE_DIGITS + 1) for weights in view.projection.backward[:, positions].T],
            "estimated": [np.flatnonzero(column) for column in rows.estimated[:, positions].T],
        },
    }
