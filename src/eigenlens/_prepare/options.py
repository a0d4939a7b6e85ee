"""The options that say how rows are prepared.

They are declared here alone. The signatures and docstrings of `fit` and `rolling`, the command line's flags and the
checks all come from this table. It is loaded for `--help`, so it imports nothing heavy.
"""

import inspect
import textwrap
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict, TypeVar, cast, get_type_hints

from eigenlens._arguments import check_choice, check_number, check_switch
from eigenlens._memory import memory_limit

Columns = Hashable | Iterable[Hashable] | None
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Option:
    help: str
    more: str = ""  # for the docstring only
    default: Any = None
    # The flag's value: several texts, one text, a whole number, nothing, or nothing with a --no- form.
    takes: Literal["texts", "text", "count", "switch", "toggle"] = "text"
    metavar: str | None = None
    choices: tuple[Any, ...] = ()
    check: Callable[[Any, str], object] | None = None  # given the value and the flag

    def validate(self, value: Any, flag: str) -> None:
        if self.choices:
            check_choice(value, self.choices, flag)
        elif self.takes in ("switch", "toggle"):
            check_switch(value, flag)
        elif self.check is not None:
            self.check(value, flag)


class Options(TypedDict, total=False):
    """Names of columns are checked against the table, once it is read."""

    columns: Annotated[Columns, Option("The columns to analyse.", takes="texts")]
    exclude: Annotated[Columns, Option("Columns to leave out.", takes="texts")]
    index: Annotated[Hashable | None, Option("The column of row labels.", "It is guessed by default.")]
    groups: Annotated[
        Any, Option("Columns of categories.", "Or one category for each row; guessed by default.", takes="texts")
    ]
    supplementary: Annotated[Columns, Option("Numeric columns to show but not fit.", takes="texts")]
    weights: Annotated[
        Any,
        Option(
            "The column of row weights.",
            "Or one weight for each row. A whole number repeats the row; other weights are rescaled to mean 1.",
        ),
    ]
    transpose: Annotated[
        bool, Option("The variables are in rows.", "Applied after `columns` and `exclude`.", False, "switch")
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
        bool | Literal["auto"] | None,
        Option(
            "Standardise; the default except for images.",
            '"auto" does when the largest standard deviation is over twice the smallest.',
            takes="toggle",
            choices=(None, True, False, "auto"),
        ),
    ]
    center: Annotated[
        bool, Option("Subtract the mean.", "Without it, scaling divides by the root mean square.", True, "toggle")
    ]
    ddof: Annotated[
        int,
        Option("Variances divide by n - ddof.", "It serves scaling and eigenvalues.", 1, "count", check=check_number),
    ]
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
