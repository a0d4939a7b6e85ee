"""The options that say how rows are prepared.

They are declared here alone. The signatures and docstrings of `fit` and `rolling`, the command line's flags and the
checks all come from this table. It is loaded for `--help`, so it imports nothing heavy.
"""

import datetime
import inspect
import textwrap
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict, TypeVar, cast, get_type_hints

from eigenlens._arguments import as_list, check_choice, check_number, check_switch
from eigenlens._errors import DataError
from eigenlens._memory import memory_limit
from eigenlens._text.wording import quoted

Columns = Hashable | Iterable[Hashable] | None
Date = str | int | datetime.date | None
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Option:
    help: str
    more: str = ""  # for the docstring only
    default: Any = None
    # The flag's value: several texts, one text, a whole number, nothing, or nothing with a --no- form.
    takes: Literal["texts", "text", "count", "switch", "toggle"] = "text"
    metavar: str | None = None  # by default, one or several names
    choices: tuple[Any, ...] = ()
    check: Callable[[Any, str], object] | None = None  # given the value and the flag
    short_flag: str | None = None  # another spelling

    def validate(self, value: Any, flag: str) -> None:
        if self.choices:
            check_choice(value, self.choices, flag)
        elif self.takes in ("switch", "toggle"):
            check_switch(value, flag)
        elif self.check is not None:
            self.check(value, flag)


def conditions_of(where: Any) -> dict[Hashable, list[Any]]:
    """The values wanted in each column, from a mapping or from texts such as `site=A,B`."""
    conditions: dict[Hashable, list[Any]] = {}
    for item in where.items() if isinstance(where, Mapping) else as_list(where):
        column, values = item if isinstance(where, Mapping) else str(item).partition("=")[::2]
        if not (isinstance(where, Mapping) or isinstance(item, str)) or as_list(values) in ([], [""]):
            raise DataError(f"--where takes a column and its values, such as site=A,B, not {quoted(item)}.")
        conditions.setdefault(column, []).extend(as_list(values))
    return conditions


class Options(TypedDict, total=False):
    """Names of columns are checked against the table, once it is read."""

    columns: Annotated[Columns, Option("The columns to analyse.", takes="texts")]
    exclude: Annotated[Columns, Option("Columns to leave out.", takes="texts")]
    index: Annotated[Hashable | None, Option("The column of row labels.", "It is guessed by default.")]
    groups: Annotated[
        Any,
        Option(
            "Columns of categories to show but not fit.",
            "Or one category for each row; guessed by default.",
            takes="texts",
        ),
    ]
    supplementary: Annotated[Columns, Option("Numeric columns to show but not fit.", takes="texts")]
    weights: Annotated[
        Any,
        Option(
            "The column of row weights.",
            "Or one weight for each row. A whole number repeats the row; other weights are rescaled to mean 1.",
        ),
    ]
    annotations: Annotated[
        Any,
        Option(
            "A sample sheet, matched to the rows by label.",
            "It is a file or a frame. Its text columns are groups, and its numbers are supplementary.",
            metavar="FILE",
        ),
    ]
    where: Annotated[
        Mapping[Any, Any] | str | Sequence[str] | None,
        Option(
            "Fit only the rows with these values.",
            'Such as `{"site": ["A", "B"]}`. New data is not filtered.',
            takes="texts",
            metavar="COLUMN=A,B",
            check=lambda given, _: conditions_of(given),
        ),
    ]
    drop_rows: Annotated[Columns, Option("Labels of rows to leave out of the fit.", takes="texts")]
    since: Annotated[
        Date, Option("Fit only the rows from this date on.", 'Such as "2010-01-31", "2010-01" or 2010.', metavar="DATE")
    ]
    until: Annotated[Date, Option("Fit only the rows up to this date, included.", metavar="DATE")]
    every: Annotated[
        Literal["week", "month", "quarter", "year"] | None,
        Option(
            "Keep the last row of each period.",
            'It is a "week", "month", "quarter" or "year", in new data too.',
            metavar="week|month|quarter|year",
            choices=(None, "week", "month", "quarter", "year"),
        ),
    ]
    pivot: Annotated[
        Hashable | None,
        Option(
            "The column of a long table whose values become the columns.",
            "`columns` names the number to spread, if there are several.",
            metavar="COLUMN",
        ),
    ]
    transpose: Annotated[
        bool, Option("The variables are in rows.", "Applied after `columns` and `exclude`.", False, "switch")
    ]
    steps: Annotated[
        Sequence[str] | str | None,
        Option(
            "A transform; repeat it for several, in order. One of log, log2, log10, sqrt, total:N, length, snv, clr,"
            " size-factors, savgol:WINDOW:DEGREE:DERIVATIVE or top:N. log:1 adds 1 first, and log@A,B treats those"
            " columns only.",
            "In Python it is a list.",
            takes="texts",
            metavar="STEP",
            short_flag="--step",
        ),
    ]
    changes: Annotated[
        Literal["diff", "relative", "log"] | None,
        Option(
            "Analyse changes between rows, in date order.",
            'They are differences ("diff"), "relative" changes or "log" changes.',
            metavar="diff|relative|log",
            choices=(None, "diff", "relative", "log"),
        ),
    ]
    missing: Annotated[
        Literal["impute", "drop", "error"],
        Option(
            "What to do with gaps; impute by default.",
            'Estimate them ("impute"), "drop" their rows, or raise an "error".',
            "impute",
            metavar="impute|drop|error",
            choices=("impute", "drop", "error"),
        ),
    ]
    scale: Annotated[
        bool | Literal["auto", "pareto"] | None,
        Option(
            "Give each column equal weight; the default except for images.",
            '"auto" does so if one standard deviation is over twice another. "pareto" divides by the root of each.',
            takes="toggle",
            choices=(None, True, False, "auto", "pareto"),
        ),
    ]
    center: Annotated[
        bool, Option("Subtract the mean.", "Without it, scaling divides by the root mean square.", True, "toggle")
    ]
    ddof: Annotated[
        int,
        Option("Variances divide by n - ddof.", "It serves scaling and eigenvalues.", 1, "count", check=check_number),
    ]
    strict: Annotated[bool, Option("Make a doubt about the table an error.", default=False, takes="switch")]
    memory: Annotated[
        str | int | None,
        Option(
            "Working memory, such as 2GB; half the machine's by default.",
            metavar="SIZE",
            check=lambda size, _: memory_limit(size),
        ),
    ]


DECLARED: dict[str, Option] = {
    name: hint.__metadata__[0] for name, hint in get_type_hints(Options, include_extras=True).items()
}


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def checked_options(given: Mapping[str, Any], function: str) -> Options:
    """Every option, with the defaults of those that were not given."""
    for name, value in given.items():
        if name not in DECLARED:
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")
        DECLARED[name].validate(value, flag_of(name))
    return cast(Options, {name: given.get(name, option.default) for name, option in DECLARED.items()})


def listing_options(function: Function) -> Function:
    """Spell out a function's `**options` in its signature, and at the end of its docstring's arguments."""
    signature, types = inspect.signature(function), get_type_hints(Options)
    *own, _ = signature.parameters.values()
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.default, annotation=types[name])
        for name, option in DECLARED.items()
    ]
    function.__signature__ = signature.replace(parameters=[*own, *shared])  # type: ignore[attr-defined]
    entries = (f"{name}: {option.help} {option.more}" for name, option in DECLARED.items())
    lines = (textwrap.fill(entry, 116, initial_indent=" " * 4, subsequent_indent=" " * 8) for entry in entries)
    function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), *lines])
    return function
