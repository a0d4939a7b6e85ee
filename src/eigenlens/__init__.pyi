# Written by docs/make_stub.py from the table of options. Do not edit.
import datetime
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal

from eigenlens import plots as plots
from eigenlens._analysis.components.adequacy import Adequacy as Adequacy
from eigenlens._analysis.components.adequacy import adequacy as adequacy
from eigenlens._analysis.components.bootstrap import Stability as Stability
from eigenlens._analysis.components.bootstrap import stability as stability
from eigenlens._analysis.components.choose_components import choose_components as choose_components
from eigenlens._analysis.components.contributions import contributions as contributions
from eigenlens._analysis.components.contributions import cos2 as cos2
from eigenlens._analysis.components.conventions import Translation as Translation
from eigenlens._analysis.components.conventions import translate as translate
from eigenlens._analysis.components.patterns import patterns as patterns
from eigenlens._analysis.components.rotation import Rotation as Rotation
from eigenlens._analysis.components.rotation import rotate as rotate
from eigenlens._analysis.components.standard_tables import tables as tables
from eigenlens._analysis.composite.index import composite as composite
from eigenlens._analysis.groups.associations import associations as associations
from eigenlens._analysis.groups.clusters import clusters as clusters
from eigenlens._analysis.groups.describe import GroupDescription as GroupDescription
from eigenlens._analysis.groups.describe import describe_groups as describe_groups
from eigenlens._analysis.groups.describe import supplementary as supplementary
from eigenlens._analysis.groups.overall import OverallTest as OverallTest
from eigenlens._analysis.impute import impute as impute
from eigenlens._analysis.outliers.blame import blame as blame
from eigenlens._analysis.outliers.screen import outliers as outliers
from eigenlens._analysis.rates.hedging import hedge as hedge
from eigenlens._analysis.rates.history import history as history
from eigenlens._analysis.rates.portfolio_files import Portfolio as Portfolio
from eigenlens._analysis.rates.risk import risk as risk
from eigenlens._analysis.rates.risk import value_at_risk as value_at_risk
from eigenlens._analysis.rates.shocks import shock as shock
from eigenlens._analysis.reconstruction_error import reconstruction_error as reconstruction_error
from eigenlens._analysis.rolling.rolling import Rolling as Rolling
from eigenlens._arguments import language as language
from eigenlens._errors import DataError as DataError
from eigenlens._estimators.pca import PCA as PCA
from eigenlens._estimators.table_pca import TablePCA as TablePCA
from eigenlens._model.inspect import Inspection as Inspection
from eigenlens._model.model import Model as Model
from eigenlens._model.model import Solver as Solver
from eigenlens._model.model import load as load
from eigenlens._report.pages.report import Report as Report
from eigenlens._report.pages.report import report as report
from eigenlens._sources.source import Source as Source
from eigenlens._text.notes import Note as Note
from eigenlens._tutorial.page import tutorial as tutorial
from eigenlens._version import __version__ as __version__
from eigenlens.plots._animation import Animation as Animation
from eigenlens.plots._animation import animate as animate

def fit(
    data: Any,
    n_components: int | Literal["all", "kaiser", "parallel"] | None = None,
    *,
    variance: float | None = None,
    whiten: bool = False,
    robust: bool = False,
    matrix: bool | None = None,
    n_observations: int | None = None,
    categorical: Hashable | Iterable[Hashable] | None = None,
    halflife: float | None = None,
    align_to: Model | None = None,
    device: str | None = None,
    columns: Hashable | Iterable[Hashable] | None = None,
    exclude: Hashable | Iterable[Hashable] | None = None,
    index: Hashable | None = None,
    groups: Hashable | Iterable[Any] | None = None,
    supplementary: Hashable | Iterable[Hashable] | None = None,
    weights: Hashable | Iterable[float] | None = None,
    weighting: Literal["repeats", "relative"] | None = None,
    subject: Hashable | Iterable[Any] | None = None,
    independent: bool = False,
    annotations: Any = None,
    where: Mapping[Any, Any] | str | Sequence[str] | None = None,
    drop_rows: Hashable | Iterable[Hashable] | None = None,
    since: str | int | datetime.date | None = None,
    until: str | int | datetime.date | None = None,
    every: Literal["week", "month", "quarter", "year"] | None = None,
    pivot: Hashable | None = None,
    transpose: bool = False,
    steps: Sequence[str] | str | None = None,
    changes: Literal["diff", "relative", "log"] | None = None,
    missing: Literal["impute", "drop", "error"] = "impute",
    scale: bool | Literal["auto", "pareto"] | None = None,
    column_weights: Any = None,
    center: bool = True,
    ddof: int = 1,
    strict: bool = False,
    memory: str | int | None = None,
    sheet: str | int | None = None,
    variable: str | None = None,
    dim: str | None = None,
    sections: bool = False,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    header_row: int | Sequence[int] | None = None,
    skip_rows: int | str | Iterable[int | str] | None = None,
    missing_values: str | float | Iterable[str | float] | None = None,
    levels: str | Sequence[str] | Sequence[Sequence[str]] | None = None,
    below_limit: Literal["half", "limit", "zero"] | None = None,
    strip_suffixes: bool = False,
    date_format: str | None = None,
    multiply: float | None = None,
    resize: str | int | tuple[int, int] | None = None,
    column_names: Iterable[Hashable] | str | os.PathLike[str] | None = None,
) -> Model:
    """Find the principal components of `data`, whose rows are observations. Bad input raises DataError.

    Args:
        data: A path, a glob, a list of paths, an open file, the result of `read`, an array, a data frame, a SciPy
            sparse matrix, an AnnData object or a Dask collection.
        n_components: How many components to keep: a count, all, or the rule kaiser or parallel. By default, enough
            for `variance`.
        variance: The share of variance to reach; 0.9 by default, with at least two kept.
        whiten: Give the scores unit variance.
        robust: Fit the bulk of the rows, and set up to a quarter aside as outliers.
        matrix: The table is a correlation or covariance matrix; recognised by default.
        n_observations: The number of rows behind such a matrix, which its tests need.
        categorical: Columns of categories to analyse (FAMD or MCA); text means all.
        halflife: Halve a row's weight every so many rows, back from the latest.
        align_to: Follow this model's signs.
        device: Stream the data through this GPU, such as cuda.
        columns: The columns to analyse.
        exclude: Columns to leave out.
        index: The column of row labels; guessed by default.
        groups: Columns of categories to show but not fit. Or one for each row.
        supplementary: Numeric columns to show but not fit.
        weights: The column of row weights; a whole number repeats its row. Or one for each row.
        weighting: What whole weights are: repeats of their rows, or only relative, as a survey's are.
        subject: The column that says which rows are repeats of one subject or sample; guessed if it is nested in a
            group. Or one for each row.
        independent: Take the rows as independent, and look for neither subjects nor autocorrelation.
        annotations: A sample sheet, matched to the rows by label. It is a file or a frame.
        where: Fit only the rows with these values. As in {"site": ["A", "B"]}.
        drop_rows: Labels of rows to leave out of the fit.
        since: Fit only the rows from this date on, such as 2010-01-31 or 2010.
        until: Fit only the rows up to this date, included.
        every: Keep the last row of each week, month, quarter or year.
        pivot: The column of a long table whose values become the columns.
        transpose: The variables are in rows.
        steps: Transforms, in order: log, log2, log10, sqrt, total:N, length, snv, clr, size-factors,
            savgol:WINDOW:DEGREE:DERIVATIVE, top:N, anomaly or detrend. log:1 adds 1 first, and log@A,B treats those
            columns only.
        changes: Analyse diff, relative or log changes, by date.
        missing: What to do with gaps: impute, drop or error.
        scale: Give each column equal weight; the default except for images, fields and spectra. With auto, only if
            one standard deviation is over twice another. With pareto, divide by the root of each.
        column_weights: Multiply columns by these after any scaling; the others keep 1. A field's default is the
            root of the cosine of its latitude, and 1 turns that off. It is a dict, one number for each column, or
            an array on a field's grid.
        center: Subtract the mean.
        ddof: Variances divide by n - ddof; 1 by default.
        strict: Make a doubt about the table an error.
        memory: Working memory, such as 2GB; half the machine's by default.
        sheet: A workbook's sheet, by name or from 1.
        variable: Which table or array to take from a file that holds several.
        dim: The dimension of a gridded field along which its rows lie; time by default.
        sections: Stack sections that repeat one header, with their titles as a group.
        separator: One character, tab or space.
        decimal: The decimal mark: a point or a comma.
        encoding: Such as utf-8, cp1252, gbk or big5.
        header_row: The row of column names, from 1; 0 for none. Several, such as 1,2, are joined.
        skip_rows: Lines to ignore, such as 2,3 or 5-9, or 63- for the rest.
        missing_values: Further cells that mean a gap, such as -999.
        levels: Words in order, read as 1, 2, 3. There may be several such scales.
        below_limit: Read <0.01 as half the limit, the limit or zero.
        strip_suffixes: Drop a unit or flag after a number, as in 30 mg.
        date_format: As for strptime, such as %d/%m/%Y.
        multiply: Multiply the analysed columns by this, as by 0.01 for basis points; 1 vouches for their unit.
        resize: Bring images to this size, such as 64x48; stretched by default.
        column_names: Names for the columns of an array, or a file with one on each line.
    """

def inspect(
    data: Any,
    *,
    n_components: int | Literal["all", "kaiser", "parallel"] | None = None,
    variance: float | None = None,
    whiten: bool = False,
    robust: bool = False,
    matrix: bool | None = None,
    n_observations: int | None = None,
    categorical: Hashable | Iterable[Hashable] | None = None,
    halflife: float | None = None,
    align_to: Model | None = None,
    device: str | None = None,
    columns: Hashable | Iterable[Hashable] | None = None,
    exclude: Hashable | Iterable[Hashable] | None = None,
    index: Hashable | None = None,
    groups: Hashable | Iterable[Any] | None = None,
    supplementary: Hashable | Iterable[Hashable] | None = None,
    weights: Hashable | Iterable[float] | None = None,
    weighting: Literal["repeats", "relative"] | None = None,
    subject: Hashable | Iterable[Any] | None = None,
    independent: bool = False,
    annotations: Any = None,
    where: Mapping[Any, Any] | str | Sequence[str] | None = None,
    drop_rows: Hashable | Iterable[Hashable] | None = None,
    since: str | int | datetime.date | None = None,
    until: str | int | datetime.date | None = None,
    every: Literal["week", "month", "quarter", "year"] | None = None,
    pivot: Hashable | None = None,
    transpose: bool = False,
    steps: Sequence[str] | str | None = None,
    changes: Literal["diff", "relative", "log"] | None = None,
    missing: Literal["impute", "drop", "error"] = "impute",
    scale: bool | Literal["auto", "pareto"] | None = None,
    column_weights: Any = None,
    center: bool = True,
    ddof: int = 1,
    strict: bool = False,
    memory: str | int | None = None,
    sheet: str | int | None = None,
    variable: str | None = None,
    dim: str | None = None,
    sections: bool = False,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    header_row: int | Sequence[int] | None = None,
    skip_rows: int | str | Iterable[int | str] | None = None,
    missing_values: str | float | Iterable[str | float] | None = None,
    levels: str | Sequence[str] | Sequence[Sequence[str]] | None = None,
    below_limit: Literal["half", "limit", "zero"] | None = None,
    strip_suffixes: bool = False,
    date_format: str | None = None,
    multiply: float | None = None,
    resize: str | int | tuple[int, int] | None = None,
    column_names: Iterable[Hashable] | str | os.PathLike[str] | None = None,
) -> Inspection:
    """The table as a fit with these options would read it, and any doubts about it. Nothing is fitted.

    The options are those of `fit`.
    """

def read(
    path: Any,
    *,
    sheet: str | int | None = None,
    variable: str | None = None,
    dim: str | None = None,
    sections: bool = False,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    header_row: int | Sequence[int] | None = None,
    skip_rows: int | str | Iterable[int | str] | None = None,
    missing_values: str | float | Iterable[str | float] | None = None,
    levels: str | Sequence[str] | Sequence[Sequence[str]] | None = None,
    below_limit: Literal["half", "limit", "zero"] | None = None,
    strip_suffixes: bool = False,
    date_format: str | None = None,
    multiply: float | None = None,
    resize: str | int | tuple[int, int] | None = None,
    column_names: Iterable[Hashable] | str | os.PathLike[str] | None = None,
) -> Source:
    """Say how to read a file, where the guesses would be wrong. Pass the result wherever data is taken.

    Args:
        path: A file, a folder, a glob, several of those, an open file, or "-" for standard input. Also data in
            memory.
        sheet: A workbook's sheet, by name or from 1.
        variable: Which table or array to take from a file that holds several.
        dim: The dimension of a gridded field along which its rows lie; time by default.
        sections: Stack sections that repeat one header, with their titles as a group.
        separator: One character, tab or space.
        decimal: The decimal mark: a point or a comma.
        encoding: Such as utf-8, cp1252, gbk or big5.
        header_row: The row of column names, from 1; 0 for none. Several, such as 1,2, are joined.
        skip_rows: Lines to ignore, such as 2,3 or 5-9, or 63- for the rest.
        missing_values: Further cells that mean a gap, such as -999.
        levels: Words in order, read as 1, 2, 3. There may be several such scales.
        below_limit: Read <0.01 as half the limit, the limit or zero.
        strip_suffixes: Drop a unit or flag after a number, as in 30 mg.
        date_format: As for strptime, such as %d/%m/%Y.
        multiply: Multiply the analysed columns by this, as by 0.01 for basis points; 1 vouches for their unit.
        resize: Bring images to this size, such as 64x48; stretched by default.
        column_names: Names for the columns of an array, or a file with one on each line.
    """

def rolling(
    data: Any,
    window: int,
    n_components: int = 3,
    *,
    expanding: bool = False,
    halflife: float | None = None,
    columns: Hashable | Iterable[Hashable] | None = None,
    exclude: Hashable | Iterable[Hashable] | None = None,
    index: Hashable | None = None,
    groups: Hashable | Iterable[Any] | None = None,
    supplementary: Hashable | Iterable[Hashable] | None = None,
    weights: Hashable | Iterable[float] | None = None,
    annotations: Any = None,
    where: Mapping[Any, Any] | str | Sequence[str] | None = None,
    drop_rows: Hashable | Iterable[Hashable] | None = None,
    since: str | int | datetime.date | None = None,
    until: str | int | datetime.date | None = None,
    every: Literal["week", "month", "quarter", "year"] | None = None,
    pivot: Hashable | None = None,
    transpose: bool = False,
    steps: Sequence[str] | str | None = None,
    changes: Literal["diff", "relative", "log"] | None = None,
    missing: Literal["impute", "drop", "error"] = "impute",
    scale: bool | Literal["auto", "pareto"] | None = None,
    column_weights: Any = None,
    center: bool = True,
    ddof: int = 1,
    strict: bool = False,
    memory: str | int | None = None,
    sheet: str | int | None = None,
    variable: str | None = None,
    dim: str | None = None,
    sections: bool = False,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    header_row: int | Sequence[int] | None = None,
    skip_rows: int | str | Iterable[int | str] | None = None,
    missing_values: str | float | Iterable[str | float] | None = None,
    levels: str | Sequence[str] | Sequence[Sequence[str]] | None = None,
    below_limit: Literal["half", "limit", "zero"] | None = None,
    strip_suffixes: bool = False,
    date_format: str | None = None,
    multiply: float | None = None,
    resize: str | int | tuple[int, int] | None = None,
    column_names: Iterable[Hashable] | str | os.PathLike[str] | None = None,
) -> Rolling:
    """Fit every run of `window` rows in date order, and judge each row by the window before it.

    Args:
        expanding: Make `window` the length of the first window, and keep all earlier rows.

    The options are those of `fit`.
    """
