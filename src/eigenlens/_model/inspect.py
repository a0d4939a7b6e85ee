"""A table as it was read, without a fit: what each column is for and holds, and what looks wrong."""

from __future__ import annotations

import math
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._arguments import listing_options
from eigenlens._errors import DataError, error_for
from eigenlens._memory import memory_limit
from eigenlens._model.fit.solver_options import checked_fit_options
from eigenlens._options import OF_FIT, Options
from eigenlens._prepare.checks.run import find_doubts, refuse_doubts
from eigenlens._prepare.columns.facts import MOST_LEVELS, ColumnFacts
from eigenlens._prepare.columns.roles import decide_roles, shown_name
from eigenlens._prepare.learn import advising, arrange, process
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rules.builder import RecipeBuilder
from eigenlens._prepare.rules.processing import leave_out_empty_columns, mask_empty_cells
from eigenlens._prepare.steps.reshape.choose_columns import ChooseColumns
from eigenlens._prepare.steps.reshape.pivot import Pivot
from eigenlens._prepare.steps.reshape.transpose import Transpose
from eigenlens._sources.dates.date_column import clock_column, is_date_column
from eigenlens._sources.read import open_data
from eigenlens._sources.source import Source
from eigenlens._table.table import Table
from eigenlens._text.advice import on_top_of
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, as_json, doubt_lines, doubts_first, in_english, note_of
from eigenlens._text.wording import aligned, clipped, printable

if TYPE_CHECKING:
    import pandas as pd

_EXAMPLES = 3
# These act on the cells, so only with one of them is it worth doing what a fit does to those.
_OF_CELLS = {"steps", "changes", "every", "missing", "halflife", "categorical", "weights"}
_OF_SOLVER = ("n_components", "variance", "whiten", "robust", "align_to", "device", "scale", "center", "ddof")
_NOT_USED, _ANALYSED = Message("not used"), Message("analysed")
_LABELS, _DATES, _CLOCK = Message("labels"), Message("dates"), Message("time of day")
_MOST_COLUMNS, _LONGEST_NAME = 60, 30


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


@dataclass(frozen=True, repr=False)
class Inspection:
    """A table as it was read. `str` gives what `eigenlens inspect` prints."""

    origin: str
    n_rows: int
    lines: tuple[int, int] | None  # of the first and last rows of data, in a text file or sheet
    notes: tuple[Note, ...]  # doubts first
    error: DataError | None  # that a fit would raise
    _columns: list[Column]

    @property
    def columns(self) -> pd.DataFrame:
        """By column: its `role`, its `type`, how many cells are `missing`, and their `min`, `max` and `range`."""
        import pandas as pd

        rows = [
            (
                in_english(each.role),
                in_english(each.kind),
                each.gaps,
                *(each.extremes or (np.nan, np.nan)),
                in_english(each.range),
            )
            for each in self._columns
        ]
        names = pd.Index([each.name for each in self._columns], name="column", tupleize_cols=False)
        return pd.DataFrame(rows, names, ["role", "type", "missing", "min", "max", "range"]).astype(
            {"missing": "Int64"}
        )

    def __repr__(self) -> str:
        return "\n\n".join("\n".join(lines) for lines in _blocks(self) if lines)


@listing_options(OF_FIT)
def inspect(data: Any, **given: Any) -> Inspection:
    """The table as a fit with these options would read it, and any doubts about it. Nothing is fitted.

    Args:
        data: As for `fit`.
    """
    options = checked_fit_options(given, "inspect")
    source = open_data(data, options)
    with advising(options, source):
        found = _inspection(source, options)
        if options.strict and found.error is not None:
            raise found.error
        if options.strict:
            refuse_doubts(found.notes)
    return found


def _inspection(source: Source, options: Options) -> Inspection:
    raw = Dataset.of(source, memory_limit(options.memory), training=True)
    facts, head = raw.fold(ColumnFacts.of, ColumnFacts.merge, split=False), raw.head
    notes, error, builder = list(raw.all_notes), None, None
    roles: dict[Hashable, Message] = {}
    try:
        builder = arrange(source, options)
        roles = _roles_in(builder)
        if (matrix := builder.square_matrix()) is None:
            notes = [*builder.rows.all_notes, *notes, *find_doubts(builder.checked)]
        else:
            template = (
                "The table is a matrix of correlations or covariances, and is decomposed as one; `matrix=False` fits"
                " its rows."
            )
            notes += [Note("matrix", template), *matrix.notes]
            cells = [name for name, role in roles.items() if role is _ANALYSED]
            roles |= {name: _NOT_USED if name in matrix.beside else Message("matrix") for name in cells}
        if not _OF_CELLS.isdisjoint(options.given):
            prepared = process(builder)
            described = filter(None, (step.describe() for step in prepared.recipe.transforms))
            notes += [*prepared.rows.all_notes, *(note_of("steps", sentence) for sentence in described)]
    except DataError as refusal:
        error = refusal
        with suppress(DataError):
            named = RecipeBuilder(options, raw, head).named
            roles = roles or _roles(decide_roles(head, source, named, guess=source.kind == "table")[0])
    if (factor := source.options.multiply) is not None:
        notes.append(Note("multiplied", "The values were multiplied by {factor:.15g}.", factor=factor))
    if options.independent:
        notes.append(Note("subject", "The rows are taken as independent, so no subject was looked for."))
    if unused := [name for name in options.given if name in _OF_SOLVER]:
        template = "Nothing is fitted here, so {names:option names} {names:has|have} no effect."
        notes.append(Note("unused_options", template, names=unused))
    error = error or error_for({name: fault for name, fault in facts.faults.items() if roles.get(name) is _ANALYSED})
    if (
        builder is not None
        and builder.recipe.find(Pivot) is None
        and not options.transpose
        and _ANALYSED in roles.values()
    ):
        with suppress(DataError):
            kept = set(leave_out_empty_columns(mask_empty_cells(builder)).recipe.roles.columns)
            roles |= {name: Message("too empty") for name in builder.recipe.roles.columns if name not in kept}
    for name in [name for name, role in roles.items() if (role is _LABELS or role is _DATES) and name in head.others]:
        roles.setdefault(clock_column(head, name), _CLOCK)
    positions = {name: at for at, name in enumerate(head.names)}
    columns = [_column(head, name, positions.get(name), facts, roles.get(name, _NOT_USED)) for name in head.all_names]
    lines = facts.lines if source.has_lines else None
    asked = options.given | source.options.as_options()
    if error is not None:
        error.options = on_top_of(asked, error.options)
    return Inspection(head.origin, facts.n_rows, lines, doubts_first(dict.fromkeys(notes), asked), error, columns)


def _roles_in(builder: RecipeBuilder) -> dict[Hashable, Message]:
    recipe = builder.recipe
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
        **dict.fromkeys(chosen.categorical, Message("categories")),
        **dict.fromkeys(chosen.supplementary, Message("supplementary")),
        **dict.fromkeys(chosen.groups, Message("group")),
        chosen.weights: Message("weights"),
        chosen.subject: Message("subject"),
        chosen.date: _DATES,
        chosen.index: _LABELS,
    }


def _column(head: Table, name: Hashable, at: int | None, facts: ColumnFacts, role: Message) -> Column:
    if at is None:
        texts = facts.texts[name]
        if (role is _CLOCK or is_date_column(head.others[name], name)) and texts.ends:
            span = Message("first {first:clipped}, last {last:clipped}", first=texts.ends[0], last=texts.ends[1])
            return Column(name, role, Message("times") if role is _CLOCK else _DATES, texts.gaps, None, span)
        count = len(texts.levels)
        template = (
            "over {most:count} values: {some:items}"
            if count > MOST_LEVELS
            else "{count:# value|# values}: {some:items}"
        )
        some = [Message("{text:quoted}", text=text) for text in islice(texts.levels, _EXAMPLES)]
        if count > _EXAMPLES:
            some.append(Message("…"))
        return Column(
            name, role, Message("text"), texts.gaps, None, Message(template, most=MOST_LEVELS, count=count, some=some)
        )
    gaps = None if name in facts.faults else int(facts.gaps[at])
    least, most = float(facts.least[at]), float(facts.most[at])
    kind = Message(
        "numbers and text" if name in facts.faults else "numbers" if facts.fractional[at] else "whole numbers"
    )
    if least > most:
        return Column(name, role, kind if name in facts.faults else Message("empty"), gaps, None, Message(""))
    return Column(name, role, kind, gaps, (least, most), Message("{least:.8g} to {most:.8g}", least=least, most=most))


def columns_of(found: Inspection) -> list[Column]:
    return found._columns


def _blocks(found: Inspection) -> list[list[str]]:
    size = "{origin}: {rows:# row|# rows} x {columns:# column|# columns}."
    if found.lines:
        size = "{origin}: {rows:# row|# rows} x {columns:# column|# columns}, in lines {first:count} to {last:count}."
    first, last = found.lines or (0, 0)
    counts = {"rows": found.n_rows, "columns": len(found._columns), "first": first, "last": last}
    rows = [
        [
            clipped(column.label, _LONGEST_NAME),
            str(column.role),
            str(column.kind),
            "?" if column.gaps is None else f"{column.gaps:,}",
            str(column.range),
        ]
        for column in found._columns[:_MOST_COLUMNS]
    ]
    header = Message("column"), Message("role"), Message("type"), Message("gaps"), Message("range")
    table = aligned([list(map(str, header)), *rows], to_the_left=(0, 1, 2, 4))
    if len(found._columns) > len(rows):
        table.append(str(Message("... and {more:count} more", more=len(found._columns) - len(rows))))
    return [
        [] if found.error is None else str(Message("A fit would stop here. {error}", error=found.error)).split("\n"),
        doubt_lines(note for note in found.notes if note.fix),
        [str(Message(size, origin=found.origin, **counts))],
        table,
        [printable(note) for note in found.notes if not note.fix],
    ]


def as_dict(found: Inspection) -> dict[str, Any]:
    def numbers(extremes: tuple[float, float] | None) -> list[float | None]:
        return [end if math.isfinite(end) else None for end in extremes or (math.nan, math.nan)]

    columns = [
        {"name": str(column.name), "role": str(column.role), "type": str(column.kind), "gaps": column.gaps}
        | dict(zip(("min", "max"), numbers(column.extremes), strict=True))
        for column in found._columns
    ]
    return {
        "n_rows": found.n_rows,
        "lines": found.lines,
        "columns": columns,
        "notes": list(map(as_json, found.notes)),
        "error": found.error and {"message": str(found.error), "fix": found.error.fix},
    }
