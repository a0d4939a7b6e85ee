"""A fit on one screen: its view, and that view as the text that `Model.summary` returns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from eigenlens._core.backend import Array
from eigenlens._model.model import Model, diagnostics_of, state_of
from eigenlens._model.state import FittedState
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import Note, doubt_lines, quoting
from eigenlens._text.wording import aligned, percent, printable, short_labels
from eigenlens._views.shared.terms import component_name
from eigenlens._views.shared.units import shown_per_unit
from eigenlens._views.summary.describe_components import Meaning, meanings
from eigenlens._views.summary.group_findings import findings
from eigenlens._views.summary.headline import (
    describe_columns,
    describe_data,
    describe_kept,
    describe_significant,
    doubts,
    further_notes,
)

_FEWEST_SHOWN, _SHOWN_COMPONENTS = 3, 12
_SHARE_DECIMALS = 3
_SHOWN_MOVES = 4
# A line has room for many maturities with short names, or a few with long ones.
_MANY_MATURITIES, _FEW_MATURITIES = 13, 6
_SHORT_NAME, _LONGEST_NAME = 7, 16
_MOVE_DIGITS, _MOST_DECIMALS = 3, 12


@dataclass(frozen=True)
class MoveTable:
    """For a curve, each component as the move of one standard deviation."""

    title: Message
    labels: list[str]
    moves: Array  # (components, maturities)
    decimals: int


@dataclass(frozen=True)
class Summary:
    doubts: list[Note]
    headline: tuple[Message, ...]
    components: list[Meaning]
    eigenvalues: Array
    cumulative: Array  # of their shares
    more: int  # kept components that are not listed
    moves: MoveTable | None
    findings: list[Message]
    notes: list[Note]


def summary(model: Model) -> Summary:
    fit = state_of(model)
    components = meanings(model, min(max(fit.interpreted + 1, _FEWEST_SHOWN), _SHOWN_COMPONENTS))
    kept = sentences(describe_kept(model), describe_significant(model))
    return Summary(
        doubts=doubts(model),
        headline=tuple(filter(None, [describe_data(model), describe_columns(model), kept])),
        components=components,
        eigenvalues=fit.eigenvalues[: len(components)],
        cumulative=fit.shares.cumsum()[: len(components)],
        more=fit.kept - len(components),
        moves=None if fit.layout.maturities is None else _moves(fit),
        findings=[
            *(finding.message for finding in findings(model)),
            *map(quoting, diagnostics_of(model).screening.notes),
        ],
        notes=further_notes(model),
    )


def _moves(fit: FittedState) -> MoveTable:
    names, moves = fit.columns, fit.moves[:, : min(fit.kept, _SHOWN_MOVES)] * shown_per_unit(fit)
    room = _MANY_MATURITIES if all(len(str(name)) <= _SHORT_NAME for name in names) else _FEW_MATURITIES
    shown = np.unique(np.linspace(0, len(names) - 1, min(len(names), room)).round().astype(int))
    whole_digits = np.floor(np.log10(np.abs(moves).max())) + 1
    template = "A move of one standard deviation, in {basis}"
    if fit.recipe.changes_units:
        template = "A move of one standard deviation, in {basis} of the prepared values"
    elif fit.in_percent:
        template = "A move of one standard deviation, in {basis}, as bp of yields in percent"
    title = Message(template, basis=fit.recipe.basis)
    if len(shown) < len(names):
        title = Message(
            "{title}, at {shown} of the {total} maturities", title=title, shown=len(shown), total=len(names)
        )
    if fit.kept > _SHOWN_MOVES:
        title = Message("{title}, for the first {shown} components", title=title, shown=_SHOWN_MOVES)
    return MoveTable(
        Message("{title}:", title=title),
        short_labels([names[at] for at in shown], _LONGEST_NAME),
        moves[shown].T,
        int(np.clip(_MOVE_DIGITS - whole_digits, 0, _MOST_DECIMALS)),
    )


class SummaryText(str):
    """Text that shows as itself in a console or notebook."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def summarise(model: Model) -> SummaryText:
    view = summary(model)
    blocks = [
        doubt_lines(view.doubts),
        _lines(view.headline),
        _component_lines(view),
        [] if view.moves is None else _move_lines(view.moves),
        _lines(view.findings),
        _lines(view.notes),
    ]
    return SummaryText("\n\n".join("\n".join(lines) for lines in blocks if lines))


def _lines(sentences: Iterable[Message | Note]) -> list[str]:
    return [printable(sentence) for sentence in sentences]


def _component_lines(view: Summary) -> list[str]:
    rows = [
        [
            str(component.name),
            _eigenvalue(value),
            percent(component.share, _SHARE_DECIMALS),
            percent(cumulative, _SHARE_DECIMALS),
        ]
        for component, value, cumulative in zip(view.components, view.eigenvalues, view.cumulative, strict=True)
    ]
    header, *numbers = aligned(
        [["", str(Message("eigenvalue")), str(Message("share")), str(Message("cumulative"))], *rows]
    )
    lines = [
        line if component.message is None else f"{line}   {component.message}".rstrip()
        for line, component in zip(numbers, view.components, strict=True)
    ]
    if view.more:
        lines.append(str(Message("... and {more:count} more", more=view.more)))
    return [header, *lines]


def _eigenvalue(value: float) -> str:
    return f"{value:.3f}" if 0.01 <= value < 1e5 else f"{value:.3g}"


def _move_lines(table: MoveTable) -> list[str]:
    rows = [
        [str(component_name(k)), *(f"{move:+.{table.decimals}f}" for move in moves)]
        for k, moves in enumerate(table.moves)
    ]
    return [str(table.title), *aligned([["", *table.labels], *rows])]
