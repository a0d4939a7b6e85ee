"""Groups of flags that several commands share. Each flag is the option of the library with the same name."""

import functools
import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import eigenlens
from eigenlens._errors import DataError
from eigenlens._options import DECLARED, DEFAULTS, OF_FIT, OF_READ, OF_ROLLING, choices_of
from eigenlens._text.advice import option, options_of, split_list
from eigenlens._text.wording import listed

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


# Options whose flags are not simply their names, and the arguments that commands take by position.
IRREGULAR = {
    "n_components": "-k",
    "steps": "--step",
    "method": "--rotate",
    "rotation": "--rotate",
    "book.sheet": "--book-sheet",
    "book.decimal": "--book-decimal",
    "book.amounts": "--book-amounts",
    "book.where": "--book-where",
    "book.exclude": "--book-exclude",
    "figure.columns": "--show",
    "clusters.count": "--clusters",
    "kind": "plot",
    "scene": "animate",
    "demo": "demo",
}
# A switch cannot also take a value, so `--scale auto` reaches the parser under a name that no shell can pass.
_SCALE_BY = "--scale\0"
# These flags may come with a value or alone. The parser needs one, so it is then given this.
ALONE = "auto"
_OPTIONAL_VALUES = {"--ellipses": "data|mean|hull", "--clusters": r"auto|-?\d+"}


def parsable(arguments: list[str]) -> list[str]:
    words: list[str] = []
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if word in ("auto", "pareto") and words[-1:] == ["--scale"]:
            words[-1] = _SCALE_BY
        words.append(word.replace("--scale", _SCALE_BY, 1) if word.startswith("--scale=") else word)
        if word in _OPTIONAL_VALUES and not re.fullmatch(_OPTIONAL_VALUES[word], following):
            words.append(ALONE)
    return words


def _declared(names: Sequence[str]) -> Callable[..., Values]:
    """A group of flags for these options of the library. It gives those that were used."""

    def group(scale_by: Text = None, **typed: Any) -> Values:
        if scale_by is not None and typed["scale"] is not None:
            raise DataError("Give only one of --scale, --no-scale, --scale auto and --scale pareto.")
        given = _given(typed | ({} if scale_by is None else {"scale": scale_by}))
        return {name: _PARSERS.get(name, lambda value: value)(value) for name, value in given.items()}

    flags = [_flag(name) for name in names]
    if "scale" in names:
        flags.append(_parameter("scale_by", Text, Option(_SCALE_BY, hidden=True)))
    group.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    return group


def _flag(name: str) -> inspect.Parameter:
    declared, choices, flag = DECLARED[name], choices_of(name), "--" + name.replace("_", "-")
    if True in choices:
        spelling = flag if DEFAULTS[name] is False else f"{flag}/--no-{flag[2:]}"
        return _parameter(name, bool | None, Option(spelling, help=declared.help))
    kind = _KINDS.get(name, List if declared.several else Text)
    metavar = declared.metavar or "|".join(filter(None, choices))
    return _parameter(
        name, kind, Option(*filter(None, [IRREGULAR.get(name), flag]), metavar=metavar, help=declared.help)
    )


def _parameter(name: str, kind: Any, option: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option])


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


_KINDS = {
    "variance": float | None,
    "halflife": float | None,
    "multiply": float | None,
    "ddof": int | None,
    "n_observations": int | None,
    "align_to": Path | None,
}
_PARSERS: dict[str, Callable[[Any], Any]] = {
    "n_components": count,
    "header_row": lambda text: [count(part.strip()) for part in text.split(",")],
    "missing_values": _gap_words,
    "levels": _scales,
}
reading = _declared(OF_READ)
fitting = _declared([name for name in OF_FIT if name not in OF_READ])
in_windows = _declared([name for name in OF_ROLLING if name not in OF_READ])


def refuse_unused(given: Iterable[str], why: str) -> None:
    """`why` follows the flags."""
    if flags := [option(name) for name in given]:
        raise DataError(f"{listed(flags)} cannot act {why}.")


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
    book_amounts: Annotated[Text, Option(metavar="COLUMN", help="The column of amounts in that file.")] = None,
    book_where: Annotated[List, Option(metavar="COLUMN=A,B", help="The rows of that file to add up.")] = None,
    book_exclude: Annotated[List, Option(metavar="A,B", help="Columns of that file that make no difference.")] = None,
) -> Values:
    reading = _given({"sheet": book_sheet, "decimal": book_decimal})
    form = _given({"amounts": book_amounts, "where": book_where, "exclude": book_exclude})
    book = _given({"exposures": exposures, "dv01": dv01})
    files = [name for name, given in book.items() if len(given) == 1 and "=" not in given[0]]
    with options_of("book"):
        refuse_unused(() if files else reading | form, "on a portfolio that is not in a file")
        return {
            name: eigenlens.Portfolio(eigenlens.read(given[0], **reading), **form)
            if name in files
            else amounts(given, f"--{name}")
            for name, given in book.items()
        }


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
    kind = Annotated[Text, Option(metavar="en|zh|zh-TW", help="The language of what is said, drawn and written.")]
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
