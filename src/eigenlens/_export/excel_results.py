"""What the workbook of results holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from eigenlens._analysis.components.adequacy import adequacy
from eigenlens._analysis.components.contributions import contributions
from eigenlens._analysis.components.rotation import DEFAULT_CUTOFF, cutoff_remark, rotated_rows
from eigenlens._analysis.covariance import covariance_matrix, defined_correlations
from eigenlens._analysis.further import Further
from eigenlens._analysis.groups.associations import associations
from eigenlens._analysis.groups.describe import describe_groups, supplementary
from eigenlens._analysis.groups.overall import overall_finding
from eigenlens._analysis.outliers.screen import Screen
from eigenlens._errors import DataError
from eigenlens._export.excel_writer import MOST_ROWS, notes_sheet, write_sheets
from eigenlens._export.scores import with_further_columns
from eigenlens._model.diagnostics.outlier_limits import DEFAULT_ALPHA
from eigenlens._model.model import Model, diagnostics_of, has_rows, input_paths, rows_of, state_of
from eigenlens._model.row_results import score_rows, undone
from eigenlens._output import PathLike, replacing
from eigenlens._prepare.rows.match_labels import row_labels
from eigenlens._text.messages import Message, sentences
from eigenlens._text.notes import Note, note_of
from eigenlens._version import __version__
from eigenlens._views.paper import further_tables
from eigenlens._views.paper.results import further_methods
from eigenlens._views.paper.standard_tables import MOST_COLUMNS, paper_tables
from eigenlens._views.paper.table import PaperTable
from eigenlens._views.shared.provenance import fitted_statistics_remark
from eigenlens._views.shared.terms import uncentred_remark
from eigenlens._views.shared.units import steps_remark
from eigenlens._views.summary.group_findings import findings
from eigenlens._views.summary.headline import describe_data, describe_kept, describe_significant, doubts
from eigenlens._views.summary.methods_paragraph import bootstrap_method, methods_paragraph, outlier_method

# Two matrices of this side take a few seconds to write.
_LARGEST_MATRIX = 600
_TERMS = Note(
    "terms",
    "Directions are unit eigenvectors, which many textbooks call loadings. Loadings here are directions times the root"
    " of the eigenvalue.",
)


@dataclass
class _Book:
    sheets: dict[str, Iterable[pd.DataFrame]] = field(default_factory=dict)  # each from frames that follow one another
    tables: list[PaperTable] = field(default_factory=list)  # for the one sheet that is for reading
    notes: list[Note] = field(default_factory=list)


def export_workbook(asked: Further, path: PathLike) -> None:
    model, rules, rotation, intervals = asked.model, asked.rules, asked.rotation, asked.intervals
    cutoff = DEFAULT_CUTOFF if asked.cutoff is None else asked.cutoff
    with_rows = has_rows(model)
    if max(state_of(model).scaling.n_rows * with_rows, len(model.columns)) > MOST_ROWS:
        raise DataError(f"A sheet holds at most {MOST_ROWS:,} rows. Write the scores to CSV or Parquet.")
    book = _Book()
    for add in (_add_fit, _add_matrices, _add_estimates, _add_passive_columns):
        add(book, model)
    _add_further(book, asked)
    if rules is not None:
        book.sheets["how many"] = [rules]
        book.notes += [note_of("how_many", Message("{note}", note=sentence)) for sentence in rules.attrs["notes"]]
        with suppress(DataError):
            book.notes.append(note_of("adequacy", Message("{note}", note=str(adequacy(model)))))
    if rotation is not None:
        book.sheets[f"{rotation.method} loadings"] = [rotation.loadings]
        book.sheets[f"{rotation.method} table"] = [rotation.table(cutoff)]
        if with_rows:
            book.sheets[f"{rotation.method} scores"] = rotated_rows(rotation).frames()
            book.notes.append(
                Note("rotation", "The sheet of scores is unrotated. Rotated scores have a mean square of 1.")
            )
        book.sheets[f"{rotation.method} correlations"] = [rotation.correlations]
        book.notes += [
            note_of("rotation", cutoff_remark(rotation, cutoff)),
            *rotation.notes,
        ]
    further = [outlier_method(state_of(model))] if with_rows else []
    further += further_methods(asked)
    if intervals is not None:
        book.sheets |= {"share intervals": [intervals.shares], "loading intervals": [intervals.loadings]}
        book.notes += intervals.notes
        further.append(bootstrap_method(intervals))
    methods = methods_paragraph(model, __version__, rotation, further)
    with replacing(path, input_paths(model)) as draft:
        notes = notes_sheet([*book.notes, note_of("methods", methods)])
        for_paper = f"{rotation.method} table" if rotation and state_of(model).scaling.standardised else None
        write_sheets(draft, book.sheets | {"notes": [notes]}, for_paper, book.tables)


def _add_further(book: _Book, asked: Further) -> None:
    if "scores" in book.sheets:
        book.sheets["scores"] = with_further_columns(asked, book.sheets["scores"])
    book.notes += [note_of("permanova", overall_finding(test)) for test in asked.overall_tests]
    if len(asked.model.columns) <= MOST_COLUMNS:
        book.tables += paper_tables(asked.model, asked.rotation, asked.cutoff)
    else:
        template = "The standard tables are left out, since there are over {most} columns."
        book.notes.append(Note("tables", template, most=MOST_COLUMNS))
    if (composite := asked.composite) is not None:
        book.sheets["composite"] = [
            pd.concat([composite.components, composite.ranking], axis=1).sort_values("rank", kind="stable")
        ]
        book.tables.append(further_tables.weights(composite))
        book.notes += [note_of("composite", each) for each in (composite.formula, *composite.notes)]
    if (clusters := asked.clusters) is not None:
        book.tables.append(further_tables.cluster_profiles(clusters))
        book.notes += [note_of("clusters", each) for each in clusters.notes]


def _add_fit(book: _Book, model: Model) -> None:
    book.sheets |= {"variance": [model.variance], "loadings": [model.loadings]}
    if has_rows(model):
        book.sheets["scores"] = score_rows(rows_of(model), state_of(model).scoring).frames()
    book.sheets |= {"directions": [model.directions], "contributions": [contributions(model)]}
    if has_rows(model):
        judged = Screen.of(model, DEFAULT_ALPHA, new=False).result(rows_of(model)).frames()
        book.sheets["outliers"] = (frame[frame["outlier"]].drop(columns="outlier") for frame in judged)
    book.notes += [
        *doubts(model),
        note_of("summary", sentences(describe_data(model), describe_kept(model), describe_significant(model))),
        _TERMS,
        *(note for note in model.notes if not note.fix),
        *(note_of("finding", finding.message) for finding in findings(model)),
        *diagnostics_of(model).screening.notes,
    ]


def _add_matrices(book: _Book, model: Model) -> None:
    fit, width = state_of(model), len(model.columns)
    if width > _LARGEST_MATRIX:
        template = "The covariance and correlation matrices are left out, since there are over {most} columns."
        book.notes.append(Note("matrices", template, most=_LARGEST_MATRIX))
        return
    names, every = fit.column_index(), np.arange(width)
    if not fit.is_of_given_correlations:
        book.sheets["covariance"] = [pd.DataFrame(covariance_matrix(model, every), names, names)]
    book.sheets["correlation"] = [pd.DataFrame(defined_correlations(model, every), names, names)]
    if fit.matrix is not None:
        return
    basis = Message("The covariance and correlation matrices are of {basis}, before scaling.", basis=fit.recipe.basis)
    said = sentences(basis, steps_remark(fit), uncentred_remark(fit), fitted_statistics_remark(model))
    book.notes.append(note_of("matrices", said))


def _add_estimates(book: _Book, model: Model) -> None:
    if state_of(model).imputer is None:
        return
    count = rows_of(model).fold(lambda table: int(table.estimated_cells.sum()), int.__add__)
    if count > MOST_ROWS:
        book.notes.append(Note("estimates", "The {count:count} estimated cells are too many to list.", count=count))
        return
    book.sheets["estimated cells"] = _estimated_cells(model)
    template = "The scores of the rows on the sheet of estimated cells rest in part on those estimates."
    book.notes.append(Note("estimates", template))


def _estimated_cells(model: Model) -> Iterator[pd.DataFrame]:
    fit = state_of(model)
    for table in rows_of(model).tables(split=True):
        rows, columns = np.nonzero(table.estimated_cells)
        cells = {"column": fit.column_index()[columns], "estimate": undone(fit, table.values)[rows, columns]}
        yield pd.DataFrame(cells, row_labels(table, bool(input_paths(model)))[rows])


def _add_passive_columns(book: _Book, model: Model) -> None:
    roles = state_of(model).recipe.roles
    if roles.groupings:
        groups = describe_groups(model)
        book.sheets["group centroids"] = [groups.centroids]
        book.sheets["group v-tests"] = [groups.v_test]
        book.sheets["group eta2"] = [groups.eta2]
        book.notes += groups.notes
    if roles.supplementary:
        book.sheets["supplementary"] = [supplementary(model)]
    if roles.groups or roles.supplementary:
        book.sheets["associations"] = [tests := associations(model)]
        book.notes += [note_of("associations", Message("{note}", note=note)) for note in tests.attrs["notes"]]
