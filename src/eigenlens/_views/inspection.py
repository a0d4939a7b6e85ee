"""A table as it was read, without a fit: what each column is for and holds, and what looks wrong."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from eigenlens._core.backend import Array, is_sparse, to_host
from eigenlens._errors import DataError, Fault
from eigenlens._memory import memory_limit
from eigenlens._prepare.arranging import arranged
from eigenlens._prepare.cleaning import leave_out_empty_columns
from eigenlens._prepare.dataset import Dataset
from eigenlens._prepare.doubts.rules import find_doubts
from eigenlens._prepare.learning import Draft
from eigenlens._prepare.options import Options
from eigenlens._prepare.roles import decide_roles, shown_name
from eigenlens._prepare.steps.columns import ChooseColumns
from eigenlens._prepare.steps.pivot import Pivot
from eigenlens._prepare.steps.transpose import Transpose
from eigenlens._sources.dates import clock_column, is_date_column
from eigenlens._sources.source import Source
from eigenlens._sources.table import Table
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, doubts_first
from eigenlens._text.wording import shown_label

_MOST_LEVELS, _EXAMPLES = 1000, 3
_NOT_USED, _ANALYSED = Message("not used"), Message("analysed")
_LABELS, _DATES, _CLOCK = Message("labels"), Message("dates"), Message("time of day")


@dataclass(frozen=True)
class Column:
    name: Hashable
    role: Message
    kind: Message
    gaps: int | None  # unknown while some cells cannot be read
    extremes: tuple[float, float] | None  # of numbers
    range: Message

    @property
    def label(self) -> Hashable | Message:
        return shown_name(self.name)


@dataclass(frozen=True)
class Inspection:
    origin: str
    n_rows: int
    lines: tuple[int, int] | None  # of the first and last rows of data, in a text file or sheet
    columns: list[Column]
    notes: tuple[Note, ...]  # doubts first
    error: DataError | None  # that a fit would raise


def inspection(source: Source, options: Options) -> Inspection:
    raw = Dataset.of(source, memory_limit(options["memory"]), training=True)
    facts, head = raw.fold(_Facts.of, _Facts.merge, split=False), raw.head
    notes, error, draft = list(raw.all_notes), None, None
    try:
        draft = arranged(source, options)
        roles = _roles_in(draft)
        notes = [*draft.rows.all_notes, *notes, *find_doubts(draft.suspects)]
    except DataError as refusal:
        error, roles = refusal, {}
        with suppress(DataError):
            roles = _roles(decide_roles(head, source, options, guess=source.kind == "table")[0])
    used = (fault for name, fault in facts.faults.items() if roles.get(name) == _ANALYSED)
    error = error or next((fault.error() for fault in used), None)
    if draft is not None and draft.recipe.find(Pivot) is None and not options["transpose"]:
        with suppress(DataError):
            kept = set(leave_out_empty_columns(draft).recipe.roles.columns)
            roles |= {name: Message("too empty") for name in draft.recipe.roles.columns if name not in kept}
    for name in [name for name, role in roles.items() if role in (_LABELS, _DATES) and name in head.others]:
        roles.setdefault(clock_column(head, name), _CLOCK)
    positions = {name: at for at, name in enumerate(head.names)}
    columns = [_column(head, name, positions.get(name), facts, roles.get(name, _NOT_USED)) for name in head.all_names]
    lines = facts.lines if source.has_lines else None
    return Inspection(head.origin, facts.n_rows, lines, columns, doubts_first(dict.fromkeys(notes)), error)


def _roles_in(draft: Draft) -> dict[Hashable, Message]:
    recipe = draft.recipe
    if (pivot := recipe.find(Pivot)) is not None:
        own = {
            pivot.value: _ANALYSED,
            pivot.column: Message("column names"),
            **dict.fromkeys([pivot.key, *pivot.further_keys], _LABELS),
        }
        return {name: role for name, role in _roles(recipe.roles).items() if name in pivot.carried} | own
    if (turn := recipe.find(Transpose)) is not None and turn.fitted is not None:
        return dict.fromkeys(turn.fitted.columns, _ANALYSED) | {turn.fitted.index: Message("column names")}
    return _roles(recipe.roles)


def _roles(chosen: ChooseColumns) -> dict[Hashable, Message]:
    return {
        **dict.fromkeys(chosen.columns, _ANALYSED),
        **dict.fromkeys(chosen.supplementary, Message("supplementary")),
        **dict.fromkeys(chosen.groups, Message("group")),
        chosen.weights: Message("weights"),
        chosen.date: _DATES,
        chosen.index: _LABELS,
    }


def _column(head: Table, name: Hashable, at: int | None, facts: _Facts, role: Message) -> Column:
    if at is None:
        texts = facts.texts[name]
        if (role == _CLOCK or is_date_column(head.others[name], name)) and texts.ends:
            span = Message("{first:clipped} to {last:clipped}", first=texts.ends[0], last=texts.ends[1])
            return Column(name, role, Message("times") if role == _CLOCK else _DATES, texts.gaps, None, span)
        count = len(texts.levels)
        template = (
            "over {most:count} values: {some:items}"
            if count > _MOST_LEVELS
            else "{count:# value|# values}: {some:items}"
        )
        some = [Message("{text:quoted}", text=text) for text in islice(texts.levels, _EXAMPLES)]
        if count > _EXAMPLES:
            some.append(Message("…"))
        return Column(
            name, role, Message("text"), texts.gaps, None, Message(template, most=_MOST_LEVELS, count=count, some=some)
        )
    gaps = None if name in facts.faults else int(facts.gaps[at])
    least, most = float(facts.least[at]), float(facts.most[at])
    kind = Message(
        "numbers and text" if name in facts.faults else "numbers" if facts.fractional[at] else "whole numbers"
    )
    if least > most:
        return Column(name, role, kind if name in facts.faults else Message("empty"), gaps, None, Message(""))
    return Column(name, role, kind, gaps, (least, most), Message("{least:.8g} to {most:.8g}", least=least, most=most))


@dataclass(frozen=True)
class _Texts:
    gaps: int
    levels: dict[str, None]  # the first ones
    ends: tuple[str, str] | None  # the first and last cells

    @classmethod
    def of(cls, cells: Array) -> _Texts:
        import pandas as pd

        filled = pd.Series(cells).dropna()
        ends = (shown_label(filled.iloc[0]), shown_label(filled.iloc[-1])) if len(filled) else None
        return cls(len(cells) - len(filled), dict.fromkeys(map(shown_label, filled.unique()[: _MOST_LEVELS + 1])), ends)

    def merge(self, later: _Texts) -> _Texts:
        ends = (self.ends[0], later.ends[1]) if self.ends and later.ends else self.ends or later.ends
        return _Texts(self.gaps + later.gaps, dict.fromkeys(islice(self.levels | later.levels, _MOST_LEVELS + 1)), ends)


@dataclass(frozen=True)
class _Facts:
    n_rows: int
    lines: tuple[int, int] | None
    gaps: Array  # by numeric column, as are the next three
    least: Array
    most: Array
    fractional: Array
    texts: dict[Hashable, _Texts]
    faults: dict[Hashable, Fault]

    @classmethod
    def of(cls, table: Table) -> _Facts:
        lines = (int(table.line_numbers[0]), int(table.line_numbers[-1])) if len(table) else None
        texts = {name: _Texts.of(cells) for name, cells in table.others.items()}
        gaps, least, most, fractional = (
            _about_sparse(table.values) if is_sparse(table.values) else _about_dense(to_host(table.values))
        )
        return cls(len(table), lines, gaps, least, most, fractional, texts, dict(table.faults))

    def merge(self, later: _Facts) -> _Facts:
        return _Facts(
            self.n_rows + later.n_rows,
            (self.lines[0], later.lines[1]) if self.lines and later.lines else self.lines or later.lines,
            self.gaps + later.gaps,
            np.minimum(self.least, later.least),
            np.maximum(self.most, later.most),
            self.fractional | later.fractional,
            {name: texts.merge(later.texts[name]) for name, texts in self.texts.items()},
            later.faults | self.faults,
        )


def _about_dense(values: Array) -> tuple[Any, ...]:
    if values.dtype.kind != "f":
        values = values.astype(np.float32 if values.itemsize < 4 else np.float64)
    gaps = np.isnan(values)
    least, most = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    return gaps.sum(axis=0), least, most, (values > np.floor(values)).any(axis=0)


def _about_sparse(values: Any) -> tuple[Any, ...]:
    width = values.shape[1]
    fractional = np.bincount(values.indices[values.data > np.floor(values.data)], minlength=width) > 0
    least, most = (extremes.toarray().ravel() for extremes in (values.min(axis=0), values.max(axis=0)))
    return np.zeros(width, int), least, most, fractional
