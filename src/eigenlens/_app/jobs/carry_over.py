"""Keeping the reader's choices of rows and columns true when another option changes what they are called."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from eigenlens._app.controls import CHOOSING_TABLE, NAMING_COLUMNS, UNSETTLING
from eigenlens._app.jobs.analysis import Analysis
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.fit.solver_options import checked_fit_options
from eigenlens._prepare.learn import arrange
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.match_labels import as_texts, is_among, row_labels
from eigenlens._prepare.rows.row_dates import every_date
from eigenlens._prepare.steps.rows.filter import DropRows
from eigenlens._table.column_names import Names
from eigenlens._text.wording import as_list

_OF_ONE_TABLE = ("drop_rows", "skip_rows", "header_row")


def carry(analysis: Analysis) -> Iterator[dict[str, Any]]:
    options, previous = analysis.ask.options, analysis.ask.previous
    before = {name: value for name, value in options.items() if name not in UNSETTLING}
    before |= {name: previous[name] for name in UNSETTLING if name in previous}
    yield {"options": carried(analysis.with_options(before), options)}


def carried(before: Analysis, options: dict[str, Any]) -> dict[str, Any]:
    if any(options.get(name) != before.ask.options.get(name) for name in CHOOSING_TABLE):
        return _for_another_table(before, options)
    if not _drops_lines(options):
        return options
    try:
        rows = _before_dropping(before)
        old, new = _labelled(rows)[1], _labelled(_before_dropping(before.with_options(options)))[1]
        dropped = _among(old, rows, before)
    except DataError:  # the fit tells the cause
        return options
    if len(old) != len(new) or (old == new).all():
        return options
    if is_among(new[~dropped], set(new[dropped])).any():
        raise DataError("The rows that were left out would share their labels with others. Put them back first.")
    return options | {"drop_rows": list(dict.fromkeys(new[dropped].tolist()))}


def left_out_lines(analysis: Analysis) -> dict[int, str]:
    """With their labels."""
    if _drops_lines(analysis.ask.options):
        with suppress(DataError):
            rows = _before_dropping(analysis)
            lines, labels = _labelled(rows)
            dropped = _among(labels, rows, analysis)
            return dict(zip(lines[dropped].tolist(), labels[dropped].tolist(), strict=True))
    return {}


def _drops_lines(options: dict[str, Any]) -> bool:
    return "drop_rows" in options and "transpose" not in options and "pivot" not in options


def _before_dropping(analysis: Analysis) -> Dataset:
    options = {name: value for name, value in analysis.fitting.items() if name != "drop_rows"}
    return arrange(analysis.source, checked_fit_options(options, "fit")).rows


def _labelled(rows: Dataset) -> tuple[Array, Array]:
    """Each row's line, and its label as `drop_rows` names it."""
    table = every_date(rows)
    return table.line_numbers, as_texts(row_labels(table), rows.source.options.date_format)


def _among(labels: Array, rows: Dataset, analysis: Analysis) -> Array:
    return is_among(labels, DropRows.learned_from(rows, as_list(analysis.ask.options["drop_rows"])).labels)


def _for_another_table(before: Analysis, options: dict[str, Any]) -> dict[str, Any]:
    options = {name: value for name, value in options.items() if name not in _OF_ONE_TABLE}
    with suppress(DataError):
        old, new = (Names(each.source.head.all_names, "") for each in (before, before.with_options(options)))
        for name in set(NAMING_COLUMNS) & set(options):
            kept = [each for each in as_list(options[name]) if new.get(each) is not None or old.get(each) is None]
            if not kept:
                del options[name]
            elif isinstance(options[name], list):
                options[name] = kept
    return options
