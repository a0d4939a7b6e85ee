"""Running the rules. No row or column is doubted twice, so the flags of all the doubts can be given together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from eigenlens._errors import DataError
from eigenlens._prepare.doubts import odd_columns, odd_rows
from eigenlens._prepare.doubts.gap_codes import repeated_extremes
from eigenlens._prepare.doubts.repeated_keys import long_table
from eigenlens._prepare.doubts.suspect import Suspect
from eigenlens._prepare.doubts.text_columns import numbers_with_units, ratings_in_words
from eigenlens._text.flags import Words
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
    odd_columns.years_and_coordinates,
    odd_columns.few_valued_columns,
    odd_columns.code_columns,
    odd_columns.summing_columns,
    odd_columns.totals_of_neighbours,
    odd_columns.columns_of_another_kind,
)
# Where the variables are in rows, they differ as columns do elsewhere. So some rules wait until the table is turned.
_BEFORE_TURNING = (
    odd_rows.summing_rows,
    odd_rows.rows_named_unlike_the_rest,
    odd_columns.summing_columns,
    odd_columns.columns_of_another_kind,
)
_AFTER_TURNING = (odd_columns.years_and_coordinates, odd_columns.few_valued_columns, odd_columns.code_columns)


def find_doubts(suspects: Sequence[Suspect]) -> list[Note]:
    with np.errstate(all="ignore"):
        return [_with_its_basis(note, suspect) for suspect in suspects for note in _doubts_about(suspect)]


def refuse_doubts(notes: Sequence[Note]) -> None:
    """For `strict`."""
    if doubts := [note for note in notes if note.fix]:
        lines = [note.message for note in doubts] + ["With --strict, a doubt is an error."]
        raise DataError("\n".join(lines), fix=(word for note in doubts for word in note.fix))


def remedy_for_order(suspect: Suspect) -> Words:
    """For rows that cannot be put in date order."""
    with np.errstate(all="ignore"):
        undated = [suspect.without_rows(odd.positions) for odd in odd_rows.undated_rows(suspect)]
        return next(iter(undated or [note.fix for note in long_table(suspect, needs_order=True)]), ())


def _doubts_about(suspect: Suspect) -> Iterator[Note]:
    if not isinstance(suspect.table.values, np.ndarray) or not len(suspect.table):
        return
    is_table, upright = suspect.rows.source.kind == "table", not (suspect.will_turn or suspect.was_turned)
    if not suspect.was_turned:
        yield from repeated_extremes(suspect)
    if not is_table or suspect.as_read.names_in_doubt:
        return
    if upright and (long := list(long_table(suspect))):
        yield from long  # whatever else is odd about it follows from that
        return
    yield from _about_rows(suspect)
    if not suspect.columns_named:
        yield from _about_columns(suspect)
    if upright and not suspect.columns_named:
        spare = [name for name in suspect.as_read.others if name not in suspect.spoken_for]
        yield from ratings_in_words(suspect.as_read, spare)
        yield from numbers_with_units(suspect.as_read, spare)


def _applies(rule: object, suspect: Suspect) -> bool:
    return rule in _BEFORE_TURNING if suspect.will_turn else rule in _AFTER_TURNING or not suspect.was_turned


def _about_rows(suspect: Suspect) -> Iterator[Note]:
    doubted: set[int] = set()
    for rule in _ROW_RULES:
        for odd in rule(suspect) if _applies(rule, suspect) else ():
            if doubted.isdisjoint(odd.positions):
                doubted.update(odd.positions)
                fix = suspect.without_rows(odd.positions) if odd.doubtful else ()
                rows = [suspect.row_name(position) for position in odd.positions]
                template = "In {origin}, {rows:list} {reason}. {rows:It is|They are} analysed like the others."
                yield doubt(
                    odd.code, fix, template, origin=in_sentence(suspect.table.origin), rows=rows, reason=odd.reason
                )


def _about_columns(suspect: Suspect) -> Iterator[Note]:
    names, values = suspect.table.names, suspect.values
    columns = np.flatnonzero(np.fmax.reduce(values) > np.fmin.reduce(values)).tolist()
    for rule in _COLUMN_RULES:
        for odd in rule(suspect, columns) if _applies(rule, suspect) else ():
            doubted = set(odd.names)
            left = [at for at in columns if names[at] not in doubted]
            if len(left) >= 2:  # or else these are what the table is about
                columns = left
                template = "{names:list} {reason}. {names:It is|They are} analysed like the others."
                yield doubt(odd.code, odd.fix, template, names=odd.names, reason=odd.reason)


def _with_its_basis(note: Note, suspect: Suspect) -> Note:
    if suspect.is_whole:
        return note
    wording = Message(
        "{doubt} This is judged from {rows:count} of the rows.", doubt=wording_of(note), rows=len(suspect.table)
    )
    return note_of(note.code, wording, note.fix)
