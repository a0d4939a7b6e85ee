"""Giving columns a role, as a change to the options."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

from eigenlens._app.jobs.analysis import Analysis
from eigenlens._app.jobs.carry_over import carried
from eigenlens._errors import DataError
from eigenlens._model.inspect import Column, columns_of
from eigenlens._model.model import state_of
from eigenlens._table.column_names import Names
from eigenlens._text.wording import listed, quoted

# Each role's option, and its name in an inspection.
_LISTS = {"group": "groups", "category": "categorical", "supplementary": "supplementary", "out": "exclude"}
_SINGLES = {"label": "index", "weight": "weights", "subject": "subject"}
_ROLES = {
    **dict.fromkeys(["analysed", "matrix", "too empty"], "analysed"),
    **dict.fromkeys(["labels", "dates", "time of day", "column names"], "label"),
    **{"group": "group", "categories": "category", "supplementary": "supplementary"},
    **{"weights": "weight", "subject": "subject"},
}
# Beyond so many, the columns that stay are named if they are fewer than those that go.
_LONG_LIST = 50


def role_of(column: Column) -> str:
    return _ROLES.get(column.role.template, "out")


def assign(analysis: Analysis) -> Iterator[dict[str, Any]]:
    columns, asked = columns_of(analysis.inspection), analysis.ask.assignment
    if asked is None or not all(0 <= at < len(columns) for at in asked.columns):
        raise DataError("The table has no such columns.")
    if asked.role in _SINGLES and len(asked.columns) != 1:
        raise DataError("Only one column can have that role.")
    texts = [columns[at].name for at in asked.columns if columns[at].kind.template in ("text", "dates", "times")]
    if texts and asked.role in ("analysed", "supplementary", "weight"):
        raise DataError(f"That role is for numbers, and there is text in {listed(map(quoted, texts))}.")
    before = {column.name: role_of(column) for column in columns}
    moved = [columns[at].name for at in asked.columns]
    options = _reassigned(analysis.ask.options, before, moved, asked.role)
    if asked.role == "group" and "annotations" in options and "groups" not in analysis.ask.options:
        options["groups"] += [name for name in state_of(analysis.model).recipe.roles.groups if name not in before]
    # A column that the rules take for labels or numbers of the rows is analysed only if it is named.
    if asked.role == "analysed" and "columns" not in options:
        now = {each.name: role_of(each) for each in columns_of(analysis.with_options(options).inspection)}
        if any(now[name] != "analysed" for name in moved):
            options["columns"] = [name for name, role in before.items() if role == "analysed" or name in moved]
    yield {"options": carried(analysis, options)}


def _reassigned(given: dict[str, Any], before: dict[Hashable, str], moved: list[Hashable], role: str) -> dict[str, Any]:
    names, options, moving = Names(list(before), "The table"), dict(given), set(moved)
    after = before | dict.fromkeys(moved, role)

    def having(wanted: str) -> list[Hashable]:
        return [name for name, own in after.items() if own == wanted]

    for option in (*_LISTS.values(), *_SINGLES.values()):
        if option in options:
            here, elsewhere = names.split(options.pop(option))
            if rest := [*(name for name in here if name not in moving), *elsewhere]:
                options[option] = rest if option in _LISTS.values() else rest[0]
    if role in _SINGLES:
        options[_SINGLES[role]] = moved[0]
    elif role in _LISTS:
        # Naming one group or category ends the guessing of the others, so they are all named.
        kept = having(role) if role in ("group", "category") else [*options.get(_LISTS[role], ()), *moved]
        elsewhere = [name for name in options.get(_LISTS[role], ()) if name not in before and name != "text"]
        options[_LISTS[role]] = list(dict.fromkeys([*kept, *elsewhere]))
    if role == "subject":
        options.pop("independent", None)
    elif "subject" not in given and any(before[name] == "subject" for name in moved):
        options["independent"] = True  # or it would be guessed again
    if "weights" not in options:
        options.pop("weighting", None)
    analysed, left_out = having("analysed"), options.get("exclude", ())
    if analysed and ("columns" in options or len(left_out) > max(len(analysed), _LONG_LIST)):
        options["columns"] = analysed
        # A column of text would still be taken for a group, so only those of numbers need no mention.
        options["exclude"] = [name for name in left_out if before.get(name) != "analysed"]
    return {name: value for name, value in options.items() if value != []}
