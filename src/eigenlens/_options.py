"""Every option of `fit`, `rolling`, `inspect` and `read`, declared once.

The signatures, docstrings, checks, flags and saved options are all made from this table. It is loaded for `--help`, so
it imports nothing heavy.
"""

import datetime
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

if TYPE_CHECKING:
    from eigenlens import Model

Columns = Hashable | Iterable[Hashable] | None
Date = str | int | datetime.date | None

COLUMNS, ROWS, PREPARING, FIT = "Which columns", "Which rows", "Preparing the table", "The fit"
READING, LARGE_DATA = "Reading the file, if a guess is wrong", "Large data"
SECTIONS = (COLUMNS, ROWS, PREPARING, FIT, READING, LARGE_DATA)


@dataclass(frozen=True)
class Option:
    section: str
    help: str
    # How its value is written in a command. Without one it is a switch, or one of the choices that its type lists.
    metavar: str | None = None
    more: str = ""  # for Python users
    several: bool = False  # it takes a list
    least: float | None = None  # it takes a number, from this one


@dataclass(frozen=True, eq=False)
class Options:
    """What was asked for. It is checked once, and never edited."""

    n_components: Annotated[
        int | Literal["all", "kaiser", "parallel"] | None,
        Option(
            FIT,
            "How many components to keep: a count, all, or the rule kaiser or parallel.",
            "N|all|RULE",
            "By default, enough for `variance`.",
        ),
    ] = None
    variance: Annotated[
        float | None, Option(FIT, "The share of variance to reach; 0.9 by default, with at least two kept.", "SHARE")
    ] = None
    whiten: Annotated[bool, Option(FIT, "Give the scores unit variance.")] = False
    robust: Annotated[bool, Option(FIT, "Fit the bulk of the rows, and set up to a quarter aside as outliers.")] = False
    matrix: Annotated[
        bool | None, Option(FIT, "The table is a correlation or covariance matrix; recognised by default.")
    ] = None
    n_observations: Annotated[
        int | None, Option(FIT, "The number of rows behind such a matrix, which its tests need.", "N", least=2)
    ] = None
    categorical: Annotated[
        Columns,
        Option(COLUMNS, "Columns of categories to analyse (FAMD or MCA); text means all.", "A,B|text", several=True),
    ] = None
    halflife: Annotated[
        float | None, Option(FIT, "Halve a row's weight every so many rows, back from the latest.", "ROWS", least=1)
    ] = None
    align_to: Annotated["Model | None", Option(FIT, "Follow this model's signs.", "M.pca")] = None
    device: Annotated[str | None, Option(LARGE_DATA, "Stream the data through this GPU, such as cuda.", "NAME")] = None
    columns: Annotated[Columns, Option(COLUMNS, "The columns to analyse.", "A,B", several=True)] = None
    exclude: Annotated[Columns, Option(COLUMNS, "Columns to leave out.", "A,B", several=True)] = None
    index: Annotated[Hashable | None, Option(COLUMNS, "The column of row labels; guessed by default.", "COLUMN")] = None
    groups: Annotated[
        Hashable | Iterable[Any] | None,
        Option(COLUMNS, "Columns of categories to show but not fit.", "A,B", "Or one for each row.", several=True),
    ] = None
    supplementary: Annotated[Columns, Option(COLUMNS, "Numeric columns to show but not fit.", "A,B", several=True)] = (
        None
    )
    weights: Annotated[
        Hashable | Iterable[float] | None,
        Option(FIT, "The column of row weights; a whole number repeats its row.", "COLUMN", "Or one for each row."),
    ] = None
    weighting: Annotated[
        Literal["repeats", "relative"] | None,
        Option(FIT, "What whole weights are: repeats of their rows, or only relative, as a survey's are."),
    ] = None
    subject: Annotated[
        Hashable | Iterable[Any] | None,
        Option(
            COLUMNS,
            "The column that says which rows are repeats of one subject or sample; guessed if it is nested in a group.",
            "COLUMN",
            "Or one for each row.",
        ),
    ] = None
    independent: Annotated[
        bool, Option(FIT, "Take the rows as independent, and look for neither subjects nor autocorrelation.")
    ] = False
    annotations: Annotated[
        Any, Option(COLUMNS, "A sample sheet, matched to the rows by label.", "FILE", "It is a file or a frame.")
    ] = None
    where: Annotated[
        Mapping[Any, Any] | str | Sequence[str] | None,
        Option(ROWS, "Fit only the rows with these values.", "COLUMN=A,B", 'As in {"site": ["A", "B"]}.', several=True),
    ] = None
    drop_rows: Annotated[Columns, Option(ROWS, "Labels of rows to leave out of the fit.", "A,B", several=True)] = None
    since: Annotated[Date, Option(ROWS, "Fit only the rows from this date on, such as 2010-01-31 or 2010.", "DATE")] = (
        None
    )
    until: Annotated[Date, Option(ROWS, "Fit only the rows up to this date, included.", "DATE")] = None
    every: Annotated[
        Literal["week", "month", "quarter", "year"] | None,
        Option(ROWS, "Keep the last row of each week, month, quarter or year."),
    ] = None
    pivot: Annotated[
        Hashable | None, Option(PREPARING, "The column of a long table whose values become the columns.", "COLUMN")
    ] = None
    transpose: Annotated[bool, Option(PREPARING, "The variables are in rows.")] = False
    steps: Annotated[
        Sequence[str] | str | None,
        Option(
            PREPARING,
            "Transforms, in order: log, log2, log10, sqrt, total:N, length, snv, clr, size-factors,"
            " savgol:WINDOW:DEGREE:DERIVATIVE, top:N, anomaly or detrend. log:1 adds 1 first,"
            " and log@A,B treats those columns only.",
            "STEP",
            several=True,
        ),
    ] = None
    changes: Annotated[
        Literal["diff", "relative", "log"] | None, Option(PREPARING, "Analyse diff, relative or log changes, by date.")
    ] = None
    missing: Annotated[
        Literal["impute", "drop", "error"], Option(PREPARING, "What to do with gaps: impute, drop or error.")
    ] = "impute"
    scale: Annotated[
        bool | Literal["auto", "pareto"] | None,
        Option(
            FIT,
            "Give each column equal weight; the default except for images, fields and spectra. With auto, only if one"
            " standard deviation is over twice another. With pareto, divide by the root of each.",
        ),
    ] = None
    column_weights: Annotated[
        Any,
        Option(
            FIT,
            "Multiply columns by these after any scaling; the others keep 1. A field's default is the root of the"
            " cosine of its latitude, and 1 turns that off.",
            "A=2,B=0.5",
            "It is a dict, one number for each column, or an array on a field's grid.",
            several=True,
        ),
    ] = None
    center: Annotated[bool, Option(FIT, "Subtract the mean.")] = True
    ddof: Annotated[int, Option(FIT, "Variances divide by n - ddof; 1 by default.", "N", least=0)] = 1
    strict: Annotated[bool, Option(PREPARING, "Make a doubt about the table an error.")] = False
    memory: Annotated[
        str | int | None, Option(LARGE_DATA, "Working memory, such as 2GB; half the machine's by default.", "SIZE")
    ] = None
    sheet: Annotated[str | int | None, Option(READING, "A workbook's sheet, by name or from 1.", "SHEET")] = None
    variable: Annotated[
        str | None, Option(READING, "Which table or array to take from a file that holds several.", "NAME")
    ] = None
    dim: Annotated[
        str | None,
        Option(READING, "The dimension of a gridded field along which its rows lie; time by default.", "NAME"),
    ] = None
    sections: Annotated[
        bool, Option(READING, "Stack sections that repeat one header, with their titles as a group.")
    ] = False
    separator: Annotated[str | None, Option(READING, "One character, tab or space.", "MARK")] = None
    decimal: Annotated[Literal[".", ","] | None, Option(READING, "The decimal mark: a point or a comma.")] = None
    encoding: Annotated[str | None, Option(READING, "Such as utf-8, cp1252, gbk or big5.", "NAME")] = None
    header_row: Annotated[
        int | Sequence[int] | None,
        Option(READING, "The row of column names, from 1; 0 for none. Several, such as 1,2, are joined.", "N"),
    ] = None
    skip_rows: Annotated[
        int | str | Iterable[int | str] | None,
        Option(READING, "Lines to ignore, such as 2,3 or 5-9, or 63- for the rest.", "LINES", several=True),
    ] = None
    missing_values: Annotated[
        str | float | Iterable[str | float] | None,
        Option(READING, "Further cells that mean a gap, such as -999.", "A,B", several=True),
    ] = None
    levels: Annotated[
        str | Sequence[str] | Sequence[Sequence[str]] | None,
        Option(READING, "Words in order, read as 1, 2, 3. There may be several such scales.", "A,B,C", several=True),
    ] = None
    below_limit: Annotated[
        Literal["half", "limit", "zero"] | None, Option(READING, "Read <0.01 as half the limit, the limit or zero.")
    ] = None
    strip_suffixes: Annotated[bool, Option(READING, "Drop a unit or flag after a number, as in 30 mg.")] = False
    date_format: Annotated[str | None, Option(READING, "As for strptime, such as %d/%m/%Y.", "FORMAT")] = None
    multiply: Annotated[
        float | None,
        Option(
            READING,
            "Multiply the analysed columns by this, as by 0.01 for basis points; 1 vouches for their unit.",
            "FACTOR",
        ),
    ] = None
    resize: Annotated[
        str | int | tuple[int, int] | None,
        Option(READING, "Bring images to this size, such as 64x48; stretched by default.", "WxH[:crop|:pad]"),
    ] = None
    column_names: Annotated[
        Iterable[Hashable] | str | os.PathLike[str] | None,
        Option(READING, "Names for the columns of an array, or a file with one on each line.", "FILE|A,B"),
    ] = None

    @property
    def given(self) -> dict[str, Any]:
        """Those that are not at their defaults."""
        return {name: value for name, value in vars(self).items() if value is not DEFAULTS[name]}


DEFAULTS: dict[str, Any] = {field.name: field.default for field in fields(Options)}
TYPES: dict[str, Any] = {field.name: get_args(field.type)[0] for field in fields(Options)}
DECLARED: dict[str, Option] = {field.name: get_args(field.type)[1] for field in fields(Options)}

# The options that each function takes.
OF_FIT = tuple(DECLARED)
OF_READ = tuple(name for name, option in DECLARED.items() if option.section == READING)
_NOT_IN_WINDOWS = (
    "n_components",
    "variance",
    "whiten",
    "robust",
    "categorical",
    "align_to",
    "device",
    "matrix",
    "n_observations",
)
_FOR_TESTS = ("weighting", "subject", "independent")
OF_ROLLING = tuple(name for name in DECLARED if name not in (*_NOT_IN_WINDOWS, *_FOR_TESTS))


def choices_of(name: str) -> tuple[Any, ...]:
    """Every value that the option can have; none if its type is more open than that."""

    def within(kind: Any) -> tuple[Any, ...]:
        if kind is bool or kind is type(None):
            return (True, False) if kind is bool else (None,)
        return tuple(choice for part in get_args(kind) for choice in within(part)) if get_args(kind) else (kind,)

    return () if DECLARED[name].metavar else within(TYPES[name])


def copied(options: Mapping[str, Any]) -> dict[str, Any]:
    """With lists of their own, so that changing one changes no model."""
    return {name: value.copy() if isinstance(value, list | dict) else value for name, value in options.items()}


@dataclass(frozen=True)
class NotSaved:
    """Stands in a loaded model's options for a value that its file does not hold, such as an array of weights."""
