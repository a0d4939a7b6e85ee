"""Running the rules. No row or column is doubted twice, so the advice of all the doubts can be given together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from eigenlens._errors import DataError
from eigenlens._prepare.checks import odd_rows
from eigenlens._prepare.checks.columns import codes, other_kinds, sums, times_and_places
from eigenlens._prepare.checks.long_table import long_table
from eigenlens._prepare.checks.missing_value_codes import gap_codes
from eigenlens._prepare.checks.table_under_check import TableUnderCheck
from eigenlens._prepare.checks.text_columns import numbers_with_units, ratings_in_words
from eigenlens._text.advice import Advice, combined, option
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note, doubt, note_of, wording_of
from eigenlens._text.wording import in_sentence

_ROW_RULES = (
    odd_rows.undated_rows,
    odd_rows.summing_rows,
    odd_rows.closing_statistics,
    odd_rows.rows_called_total,
    odd_rows.rows_named_unlike_the_rest,
    odd_rows.row_of_codes,
    odd_rows.rows_of_another_size,
)
_COLUMN_RULES = (
    other_kinds.blocks_of_quantities,
    times_and_places.years_and_coordinates,
    codes.coded_groups,
    codes.code_columns,
    sums.summing_columns,
    other_kinds.few_of_another_kind,
    other_kinds.columns_of_another_kind,
)
# Where the variables are in rows, they differ as columns do elsewhere. So some rules wait until the table is turned.
_BEFORE_TURNING = (
    odd_rows.summing_rows,
    odd_rows.rows_named_unlike_the_rest,
    other_kinds.blocks_of_quantities,
    sums.summing_columns,
    other_kinds.few_of_another_kind,
    other_kinds.columns_of_another_kind,
)
_AFTER_TURNING = (times_and_places.years_and_coordinates, codes.coded_groups, codes.code_columns)


def find_doubts(tables: Sequence[TableUnderCheck]) -> list[Note]:
    with np.errstate(all="ignore"):
        return [_with_its_basis(note, checked) for checked in tables for note in _doubts_about(checked)]


def refuse_doubts(notes: Sequence[Note]) -> None:
    """For `strict`."""
    if doubts := [note for note in notes if note.fix]:
        lines = [note.message for note in doubts] + [f"With {option('strict')}, a doubt is an error."]
        raise DataError("\n".join(lines), options=combined(*(note.options for note in doubts)))


def remedy_for_order(checked: TableUnderCheck) -> Advice:
    """For rows that cannot be put in date order."""
    with np.errstate(all="ignore"):
        undated = [checked.without_rows(odd.positions) for odd in odd_rows.undated_rows(checked)]
        return next(iter(undated or [note.options for note in long_table(checked, needs_order=True)]), {})


def _doubts_about(checked: TableUnderCheck) -> Iterator[Note]:
    if not isinstance(checked.table.values, np.ndarray) or not len(checked.table):
        return
    is_table, upright = checked.rows.source.kind == "table", not (checked.will_turn or checked.was_turned)
    if not checked.was_turned:
        yield from gap_codes(checked)
    if not is_table or checked.as_read.findings.names_in_doubt:
        return
    if upright and (long := list(long_table(checked))):
        yield from long  # whatever else is odd about it follows from that
        return
    yield from _about_rows(checked)
    if not checked.columns_named:
        yield from _about_columns(checked)
    if upright and not checked.columns_named:
        spare = [name for name in checked.as_read.others if name not in checked.spoken_for]
        yield from ratings_in_words(checked.as_read, spare)
        yield from numbers_with_units(checked.as_read, spare)


def _applies(rule: object, checked: TableUnderCheck) -> bool:
    return rule in _BEFORE_TURNING if checked.will_turn else rule in _AFTER_TURNING or not checked.was_turned


def _about_rows(checked: TableUnderCheck) -> Iterator[Note]:
    doubted: set[int] = set()
    for rule in _ROW_RULES:
        for odd in rule(checked) if _applies(rule, checked) else ():
            if doubted.isdisjoint(odd.positions):
                doubted.update(odd.positions)
                advice = checked.without_rows(odd.positions) if odd.doubtful else {}
                rows = [checked.row_name(position) for position in odd.positions]
                template = "In {origin}, {rows:list} {reason}. {rows:It is|They are} analysed like the others."
                yield doubt(
                    odd.code, advice, template, origin=in_sentence(checked.table.origin), rows=rows, reason=odd.reason
                )


def _about_columns(checked: TableUnderCheck) -> Iterator[Note]:
    names, columns = checked.table.names, np.flatnonzero(checked.analysed & (checked.highest > checked.lowest)).tolist()
    for rule in _COLUMN_RULES:
        for odd in rule(checked, columns) if _applies(rule, checked) else ():
            doubted = set(odd.names)
            left = [at for at in columns if names[at] not in doubted]
            if len(left) >= 2:  # or else these are what the table is about
                columns = left
                template = "{names:list} {reason}. {names:It is|They are} analysed like the others."
                yield doubt(odd.code, odd.advice, template, names=odd.names, reason=odd.reason)


def _with_its_basis(note: Note, checked: TableUnderCheck) -> Note:
    if checked.is_whole:
        return note
    wording = Message(
        "{doubt} This is judged from {rows:count} of the rows.", doubt=wording_of(note), rows=len(checked.table)
    )
    return note_of(note.code, wording, note.options)
