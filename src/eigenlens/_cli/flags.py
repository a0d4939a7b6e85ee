"""Groups of flags that several commands share. Each flag is the argument of `fit` or `read` with the same name."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import eigenlens
from eigenlens._errors import DataError
from eigenlens._prepare.options import DECLARED, flag_of
from eigenlens._text.flags import split_list

Values = dict[str, Any]
Files = Annotated[list[str], Argument(metavar="FILE...", help="Files, folders or globs; - is standard input.")]
ModelFile = Annotated[Path, Argument(metavar="M.pca", help="A model that `fit --save` wrote.")]
Predict = Annotated[
    str | None, Option(metavar="COLUMN", help="Count the components that predict this supplementary or group column.")
]
Recall = Annotated[
    float | None, Option(metavar="SHARE", help="Count the components that keep this share of the nearest neighbours.")
]
Calibration = Annotated[
    Path | None, Option(metavar="FILE", help="Set the limits on these ordinary rows, which were not fitted.")
]
ALPHA_HELP = "The chance that an ordinary row exceeds each limit."
Text = str | None
List = list[str] | None


def reading(
    sheet: Annotated[Text, Option(help="A workbook's sheet, by name or number.")] = None,
    separator: Annotated[Text, Option(help="One character, tab or space.")] = None,
    decimal: Annotated[Text, Option(help="The decimal mark: a point or a comma.")] = None,
    encoding: Annotated[Text, Option(help="Such as utf-8, cp1252, gbk or big5.")] = None,
    header_row: Annotated[
        Text, Option(metavar="N", help="The row of column names, from 1; 0 for none; 1,2 joins two.")
    ] = None,
    skip_rows: Annotated[List, Option(metavar="LINES", help="Lines to ignore, such as 2,3 or 5-9 or 63-.")] = None,
    missing_values: Annotated[List, Option(metavar="A,B", help="Further cells that mean a gap.")] = None,
    levels: Annotated[
        List, Option(metavar="A,B,C", help="Words in order, read as 1, 2, 3; repeat it for another scale.")
    ] = None,
    below_limit: Annotated[Text, Option(metavar="half|limit|zero", help="How to read a cell such as <0.01.")] = None,
    strip_suffixes: Annotated[bool, Option("--strip-suffixes", help="Drop a unit or flag after a number.")] = False,
    date_format: Annotated[Text, Option(help="Such as %d/%m/%Y.")] = None,
    resize: Annotated[
        Text, Option(metavar="WxH[:crop|:pad]", help="Bring images to this size; stretched by default.")
    ] = None,
    column_names: Annotated[Text, Option(metavar="FILE|A,B", help="Names for the columns of an array file.")] = None,
) -> Values:
    values = dict(locals())
    rows = [count(part.strip()) for part in (header_row or "").split(",")] if header_row is not None else None
    return _given(
        values | {"header_row": rows, "missing_values": _gap_words(missing_values), "levels": _scales(levels)}
    )


def _gap_words(given: List) -> List:
    # "-99,9" may be one value with a decimal comma, or two; only the first is usual.
    lists = ([text] if re.fullmatch(r"[-<]\d+,\d+", text) else split_list(text) for text in given or ())
    return [word for words in lists for word in words] or None


def _scales(given: List) -> list[list[str]] | None:
    """Each use of the flag is a scale, unless each gives one word."""
    scales = [split_list(text) for text in given or ()]
    if len(scales) > 1 and all(len(words) == 1 for words in scales):
        return [[word for (word,) in scales]]
    return scales or None


def preparing(auto_scale: bool, pareto_scale: bool, **given: Any) -> Values:
    """The options of `fit` and `rolling`. Its flags are made from their declarations, below."""
    if auto_scale and pareto_scale:
        raise DataError("Give either --scale auto or --scale pareto, not both.")
    scale = "auto" if auto_scale else "pareto" if pareto_scale else given["scale"]
    return _given(given | {"scale": scale})


def _declared_flags() -> Iterator[inspect.Parameter]:
    def parameter(name: str, kind: Any, option: Any, default: Any) -> inspect.Parameter:
        return inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
        )

    for name, declared in DECLARED.items():
        flag = flag_of(name)
        spelling = f"{flag}/--no-{flag[2:]}" if declared.takes == "toggle" else flag
        kind = {"texts": List, "text": Text, "count": int, "switch": bool, "toggle": bool | None}[declared.takes]
        # A text that is not given is left to the library's default, which the help states.
        default = None if declared.takes == "text" else declared.default
        metavar = declared.metavar or {"texts": "A,B", "text": "COLUMN", "count": "N"}.get(declared.takes)
        option = Option(*filter(None, [declared.short_flag, spelling]), metavar=metavar, help=declared.help)
        yield parameter(name, kind, option, default)
        if name == "scale":
            auto = Option("--auto-scale", help="Standardise if spreads differ over twofold.")
            pareto = Option("--pareto-scale", help="Divide by the root of the standard deviation; also --scale pareto.")
            yield parameter("auto_scale", bool, auto, False)
            yield parameter("pareto_scale", bool, pareto, False)


preparing.__signature__ = inspect.Signature(list(_declared_flags()))  # type: ignore[attr-defined]


def keeping(
    n_components: Annotated[
        Text, Option("-k", "--n-components", metavar="N|all", help="How many components to keep.")
    ] = None,
    variance: Annotated[
        float | None, Option(metavar="SHARE", help="The share of variance to reach; 0.9 by default.")
    ] = None,
    whiten: Annotated[bool, Option("--whiten", help="Give the scores unit variance.")] = False,
    robust: Annotated[bool, Option("--robust", help="Fit the bulk of the rows, and set outliers aside.")] = False,
    categorical: Annotated[
        List, Option(metavar="A,B|text", help="Columns of categories to analyse beside the numbers; text means all.")
    ] = None,
    halflife: Annotated[
        float | None, Option(metavar="ROWS", help="Halve a row's weight every so many rows, back from the last.")
    ] = None,
    align_to: Annotated[Path | None, Option(metavar="M.pca", help="Follow this model's signs.")] = None,
    device: Annotated[Text, Option(help="Stream the data through this GPU, such as cuda.")] = None,
) -> Values:
    return _given(locals() | {"n_components": count(n_components)})


def cluster(
    scheduler: Annotated[Text, Option(metavar="ADDRESS", help="Use this running Dask cluster.")] = None,
    workers: Annotated[
        int | None, Option(min=1, metavar="N", help="Start a local Dask cluster of so many workers.")
    ] = None,
) -> Values:
    return _given(locals())


def count(text: str | None) -> Any:
    """A whole number as an int; anything else is left for the library to accept or explain."""
    return int(text) if text and re.fullmatch(r"-?\d{1,18}", text) else text


def amounts(given: list[str] | None, flag: str, in_bp: bool = False) -> dict[str, Any] | None:
    """`2Y=-1,5Y=2` as a dict. With `in_bp`, a number such as 25bp is left as text."""
    found: dict[str, Any] = {}
    for part in (part for item in given or () for part in item.split(",")):
        name, _, number = (piece.strip() for piece in part.rpartition("="))
        try:
            if not name:
                raise ValueError
            is_text = in_bp and name not in found and number.lower().endswith(("bp", "bps"))
            found[name] = number if is_text else found.get(name, 0.0) + float(number)
        except (ValueError, TypeError):
            raise DataError(f"{flag} takes NAME=NUMBER pairs, such as 2Y=-1,5Y=2, not {part!r}.") from None
    return found or None


def holding(
    exposures: Annotated[
        List, Option(metavar="PAIRS|FILE", help="Profit from a rise of 1 in each column, such as 2Y=-1,5Y=2.")
    ] = None,
    dv01: Annotated[
        List, Option(metavar="PAIRS|FILE", help="In its place: the loss from a rise of 1 bp, with yields in percent.")
    ] = None,
    book_sheet: Annotated[Text, Option(metavar="SHEET", help="The sheet of the portfolio's file.")] = None,
    book_decimal: Annotated[Text, Option(metavar="MARK", help="The decimal mark of the portfolio's file.")] = None,
) -> Values:
    def book(given: List, flag: str) -> Any:
        if given and len(given) == 1 and "=" not in given[0]:
            return eigenlens.read(given[0], sheet=book_sheet, decimal=book_decimal)
        return amounts(given, flag)

    return _given({"exposures": book(exposures, "--exposures"), "dv01": book(dv01, "--dv01")})


def _given(values: Values) -> Values:
    return {name: value for name, value in values.items() if value is not None}


def taking(**groups: Callable[..., Values]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command each group's flags, and pass it their values as one dict under the group's keyword."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = [
            parameter for parameter in inspect.signature(command).parameters.values() if parameter.name not in groups
        ]
        shared = {keyword: inspect.signature(group).parameters for keyword, group in groups.items()}
        every = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for parameter in (*own, *(flag for flags in shared.values() for flag in flags.values()))
        ]

        @functools.wraps(command)
        def run(**values: Any) -> None:
            bundles = {
                keyword: groups[keyword](**{name: values.pop(name) for name in flags})
                for keyword, flags in shared.items()
            }
            command(**values, **bundles)

        return _with_parameters(run, every)

    return decorate


def in_any_language(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flag --language."""
    kind = Annotated[Text, Option(metavar="en|zh", help="The language of what is said, drawn and written.")]
    flag = inspect.Parameter("language", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
    every = [*inspect.signature(command).parameters.values(), flag]

    @functools.wraps(command)
    def run(language: str | None, **values: Any) -> None:
        with nullcontext() if language is None else eigenlens.language(language):
            command(**values)

    return _with_parameters(run, every)


def _with_parameters(run: Callable[..., None], every: list[inspect.Parameter]) -> Callable[..., None]:
    """Typer reads both the signature and the annotations."""
    run.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
    return run
