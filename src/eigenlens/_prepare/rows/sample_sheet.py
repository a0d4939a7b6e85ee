"""A sample sheet: further columns about the rows, matched to them by label."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._prepare.rows.match_labels import as_texts, keeping_labels, positions_in, row_labels
from eigenlens._sources.open import open_source
from eigenlens._table.column_names import Names
from eigenlens._table.table import Array, Table, picked
from eigenlens._text.advice import option
from eigenlens._text.notes import Note
from eigenlens._text.wording import in_sentence, listed, quoted

# A note names a few of the rows without a match, so no more are collected.
_MOST_NAMED = 6
_ALIGNMENT_SUFFIXES = (".bam", ".sam", ".cram")
# What aligners add to a sample's name. The count is bounded so that a long label takes linear time.
_ALIGNMENT_STAGES = re.compile(r"(?<=.)(?:[._]?(?:sorted|dedup|markdup|Aligned|sortedByCoord|out)){1,6}$")


@dataclass(frozen=True)
class Annotations:
    """Columns that describe the rows and are never fitted."""

    groups: tuple[Hashable, ...] = ()
    numbers: tuple[Hashable, ...] = ()
    unused: tuple[Hashable, ...] = ()  # text that differs in every row or in none, and dates

    @classmethod
    def among(cls, columns: Mapping[Hashable, Array]) -> Annotations:
        numbers = tuple(name for name, cells in columns.items() if cells.dtype.kind in "iuf")
        groups = tuple(name for name, cells in columns.items() if cells.dtype.kind == "O" and _forms_groups(cells))
        return cls(groups, numbers, tuple(name for name in columns if name not in (*numbers, *groups)))

    @property
    def names(self) -> tuple[Hashable, ...]:
        return (*self.groups, *self.numbers, *self.unused)

    def merge(self, other: Annotations) -> Annotations:
        return Annotations(self.groups + other.groups, self.numbers + other.numbers, self.unused + other.unused)


def annotate(rows: Dataset, given: Any, index: Hashable | None) -> tuple[Dataset, Annotations]:
    """The rows with the sheet's columns beside them. `index` is their column of labels, unless they have their own."""
    source, head = open_source(given), rows.head
    if source.kind != "table":
        raise DataError(f"{option('annotations')} takes a file or a frame, with a column of row labels.")
    source = keeping_labels(source, source.head.findings.faults)  # as 12a among 13 and 14
    sheet, date_format = source.load(rows.memory, "Loading the annotations"), rows.source.options.date_format
    origin = sheet.origin if source.paths else "the annotations"
    if rows.source.returns_arrays and sheet.labels is None and not source.paths and len(sheet) == rows.source.n_rows:
        sheet = replace(sheet, row_names=row_labels(sheet))  # the labels of an array's rows are their positions
    index, key = _matching_columns(head, index, sheet, origin, date_format)
    keys = as_texts(sheet.labels if key is None else sheet.label_column(key), source.options.date_format)
    columns = sheet.details(taken=[*head.names, *head.others], without=key)
    kept, notes = _distinct_rows(keys, columns, origin)
    matcher = _Matcher(index, date_format, keys[kept], {name: cells[kept] for name, cells in columns.items()})
    matches = rows.fold(matcher.tally, _Matches.merge, split=False)
    notes += [*_fault_notes(sheet, key), *matches.notes(matcher.keys, origin)]
    rows = rows.then(matcher.attach, copies=False)
    inputs = replace(rows.inputs, side_paths=(*rows.inputs.side_paths, *source.paths))
    return replace(rows, notes=(*rows.notes, *notes), inputs=inputs), Annotations.among(matcher.columns)


@dataclass(frozen=True)
class _Matcher:
    index: Hashable | None
    date_format: str | None
    keys: Array
    columns: Mapping[Hashable, Array]

    def attach(self, table: Table) -> Table:
        positions = _positions(self.keys, _labels(table, self.index, self.date_format))
        added = {name: picked(cells, positions) for name, cells in self.columns.items()}
        return replace(
            table, others={**table.others, **added}, order=[*(table.order or [*table.names, *table.others]), *added]
        )

    def tally(self, table: Table) -> _Matches:
        labels = _labels(table, self.index, self.date_format)
        positions = _positions(self.keys, labels)
        uses = np.bincount(positions[positions >= 0], minlength=len(self.keys))
        return _Matches(uses, int((positions < 0).sum()), labels[positions < 0][:_MOST_NAMED].tolist())


@dataclass(frozen=True)
class _Matches:
    uses: Array  # how many rows match each row of the sheet
    unmatched: int
    first_unmatched: list[str]

    def merge(self, other: _Matches) -> _Matches:
        first = (self.first_unmatched + other.first_unmatched)[:_MOST_NAMED]
        return _Matches(self.uses + other.uses, self.unmatched + other.unmatched, first)

    def notes(self, keys: Array, origin: str) -> list[Note]:
        notes = []
        if self.unmatched:
            template = "{count:# row has|# rows have} no match in {origin}, and so no annotations: {labels:list}."
            if self.unmatched > _MOST_NAMED:
                template = (
                    "{count:# row has|# rows have} no match in {origin}, and so no annotations: {labels:list},"
                    " among others."
                )
            notes.append(
                Note("unannotated_rows", template, count=self.unmatched, origin=origin, labels=self.first_unmatched)
            )
        if unused := keys[self.uses == 0].tolist():
            template = "{labels:list} in {origin} {labels:matches|match} no row of the data."
            notes.append(Note("unused_annotations", template, labels=unused, origin=origin))
        if shared := keys[self.uses > 1].tolist():
            template = (
                "{labels:list} {labels:labels|label} more than one row of the data, and each gets the same annotations."
            )
            notes.append(Note("repeated_labels", template, labels=shared))
        return notes


def _positions(keys: Array, labels: Array) -> Array:
    """As `positions_in`, but a label may also be a sample's file of reads, or be as R rewrites a name."""
    positions = positions_in(keys, labels)
    if len(missed := np.flatnonzero(positions < 0)):
        names = [_sample_name(key) for key in keys]
        uses = Counter(names)
        places = {name: at for at, name in enumerate(names) if uses[name] == 1}
        positions[missed] = [places.get(_sample_name(label), -1) for label in labels[missed]]
    return positions


def _sample_name(label: str) -> str:
    if label.endswith(_ALIGNMENT_SUFFIXES):
        # This kind of path is split at both kinds of slash.
        label = _ALIGNMENT_STAGES.sub("", PureWindowsPath(label).stem)
    # As R's make.names does.
    return re.sub(r"\W", ".", label if re.match(r"[^\W\d_]|\.(?!\d)", label) else f"X{label}")


def _labels(table: Table, index: Hashable | None, date_format: str | None) -> Array:
    return as_texts(row_labels(table) if index is None else table.label_column(index), date_format)


def _matching_columns(
    head: Table, index: Hashable | None, sheet: Table, origin: str, date_format: str | None
) -> tuple[Hashable | None, Hashable | None]:
    """The column of labels in the data, and the sheet's column that holds most of them. None stands for an index."""
    import pandas as pd

    if index is None and head.labels is None:
        # Labels that repeat are not taken for labels, but a column of the same name in both says what is meant.
        names = Names([*head.others, *head.names], head.origin)
        for name in sheet.all_names:
            if (own := names.get(name)) is not None:
                return own, name
        if sheet.labels is None:
            raise DataError(
                f"The rows of {in_sentence(head.origin)} have no labels to match {origin} by.\nName their column with"
                f" {option('index')}."
            )
    labels = _labels(head, index, date_format)
    candidates: dict[Hashable | None, Any] = {
        name: sheet.label_column(name)
        for name in sheet.all_names
        if name in sheet.findings.typed or name not in sheet.findings.faults
    }
    if sheet.labels is not None:
        candidates[None] = sheet.labels
    hits = {name: len(set(_positions(pd.unique(as_texts(cells)), labels)) - {-1}) for name, cells in candidates.items()}
    if not any(hits.values()):
        columns = as_texts(list(head.names))
        if any((_positions(pd.unique(as_texts(cells)), columns) >= 0).any() for cells in candidates.values()):
            raise DataError(
                f"The labels in {origin} name the columns of {in_sentence(head.origin)}, and not its rows.",
                options={"transpose": True},
            )
        raise DataError(
            f"No column of {origin} holds the labels of {in_sentence(head.origin)}, such as"
            f" {listed(map(quoted, labels[:3]))}.\n"
            f"Correct the labels, or name another column of the data with {option('index')}."
        )
    return index, max(hits, key=hits.__getitem__)


def _distinct_rows(keys: Array, columns: Mapping[Hashable, Array], origin: str) -> tuple[Array, list[Note]]:
    """The sheet's rows that have a label, once each. A label that is repeated must say the same each time."""
    import pandas as pd

    labelled = np.flatnonzero(keys != "")
    repeated = [key for key, count in Counter(keys[labelled]).items() if count > 1]
    if not repeated:
        return labelled, []
    rows = pd.DataFrame(dict(enumerate([keys, *columns.values()]))).iloc[labelled].drop_duplicates()
    if conflicting := rows[0][rows[0].duplicated()].unique().tolist():
        raise DataError(
            f"{listed(map(quoted, conflicting))}: the label is repeated in {origin}, with different annotations.\n"
            "Keep one row for each label."
        )
    template = "{labels:list} {labels:is|are} repeated in {origin}, with the same annotations each time."
    return rows.index.to_numpy(), [Note("repeated_annotations", template, labels=repeated, origin=origin)]


def _fault_notes(sheet: Table, key: Hashable | None) -> list[Note]:
    template = "The annotation {name:clipped} is not used. {cause}"
    faults = {name: fault.message.partition("\n")[0] for name, fault in sheet.findings.faults.items() if name != key}
    return [Note("faulty_annotation", template, name=name, cause=cause) for name, cause in faults.items()]


def _forms_groups(cells: Array) -> bool:
    known = [cell for cell in cells.tolist() if cell is not None]
    return 1 < len(set(known)) < len(known)
