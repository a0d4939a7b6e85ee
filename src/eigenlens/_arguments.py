"""Checks of the arguments that users pass, so that a wrong type is a DataError that names the argument."""

import inspect
import math
import numbers
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from eigenlens._errors import DataError
from eigenlens._options import DECLARED, DEFAULTS, TYPES, NotSaved, Options, choices_of
from eigenlens._text.advice import option
from eigenlens._text.languages import LANGUAGES, speaking
from eigenlens._text.wording import listed, quoted

Function = TypeVar("Function", bound=Callable[..., Any])


def check_choice(value: object, choices: Sequence[object], argument: str) -> None:
    if value.__hash__ is None or getattr(value, "shape", ()) != () or value not in choices:
        shown = listed([quoted(choice) for choice in choices if choice is not None], 20, last="or")
        raise DataError(f"{option(argument)} takes {shown}, not {quoted(value)}.")


def check_switch(value: object, argument: str) -> None:
    """Text such as "no" would count as true."""
    check_choice(value, (True, False, None), argument)


def is_count(value: object, least: int = 0) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool) and int(value) >= least


def check_count(value: object, argument: str, least: int = 0) -> None:
    if not is_count(value, least):
        raise DataError(f"{option(argument)} takes a count from {least}, not {quoted(value)}.")


def check_number(value: object, argument: str, least: float = 0) -> None:
    if not isinstance(value, numbers.Real) or not least <= float(value) < math.inf:
        raise DataError(f"{option(argument)} takes a number from {least:g}, not {quoted(value)}.")


def check_probability(value: object, argument: str, example: float) -> None:
    if not isinstance(value, numbers.Real) or not 0 < float(value) < 1:
        raise DataError(
            f"{option(argument)} takes a probability between 0 and 1, such as {example}, not {quoted(value)}."
        )


def check_text(value: object, argument: str) -> None:
    """None, for an argument that was left out, passes too."""
    if value is not None and not isinstance(value, str):
        raise DataError(f"{option(argument)} takes text, not {quoted(value)}.")


def check_path(value: object) -> None:
    if not isinstance(value, str | os.PathLike):
        raise DataError(f"The name of a file is needed here, not {quoted(value)}.")


def language(code: str) -> AbstractContextManager[None]:
    """Within `with language("zh"):`, summaries, notes, figures and pages are in Simplified Chinese.

    "zh-TW" is Traditional Chinese, with the terms of Taiwan, and "en" is English. Errors, `Note.message` and the
    column names of tables stay in English, since programs read them.
    """
    check_choice(code, tuple(LANGUAGES), "language")
    return speaking(code)


def check_sparse(matrix: Any, origin: str = "The data") -> None:
    """SciPy's loops, like ours, trust a sparse matrix's indices, and a wrong one would reach outside its arrays."""
    layout = getattr(matrix, "format", None)
    if layout == "coo":
        axes = list(zip(matrix.coords, matrix.shape, strict=True))
    elif layout in ("csr", "csc", "bsr") and matrix.ndim == 2:
        blocks = getattr(matrix, "blocksize", (1, 1))
        lengths = [length // block for length, block in zip(matrix.shape, blocks, strict=True)]
        lines, across = reversed(lengths) if layout == "csc" else lengths
        pointers = matrix.indptr
        rising = pointers.shape == (lines + 1,) and pointers[0] == 0 and (pointers[1:] >= pointers[:-1]).all()
        if not rising or pointers[-1] > len(matrix.data):
            raise DataError(f"{origin} is a damaged sparse matrix: its indptr does not fit its shape and cells.")
        axes = [(matrix.indices, across)]
    else:
        return
    for indices, length in axes:
        if indices.shape != (len(matrix.data),):
            raise DataError(f"{origin} is a damaged sparse matrix: its indices and cells differ in number.")
        used = indices if layout == "coo" else indices[: matrix.indptr[-1]]
        if len(used) and not 0 <= used.min() <= used.max() < length:
            raise DataError(f"{origin} is a damaged sparse matrix: an index lies outside its shape.")


def checked_options(given: Mapping[str, Any], taken: Collection[str], function: str) -> Options:
    """Names of columns and rows are checked later, against the table."""
    for name, value in given.items():
        if name not in taken:
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")
        if isinstance(value, NotSaved):
            raise DataError(f"The model file does not hold what was given as {option(name)}. Pass it again.")
        least = DECLARED[name].least
        if choices := choices_of(name):
            check_choice(value, (*choices, None) if TYPES[name] is bool else choices, name)
        elif least is not None and value is not DEFAULTS[name]:
            check_number(value, name, least)
    # An iterator would be spent by its first use.
    once = [name for name, value in given.items() if isinstance(value, Iterator) and not hasattr(value, "read")]
    whole: dict[str, Any] = {**given, **{name: list(given[name]) for name in once}}
    return Options(**whole)


def listing_options(names: Sequence[str]) -> Callable[[Function], Function]:
    """Spell out a function's `**options` in its signature, and at the end of its docstring's arguments."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        shared = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=DEFAULTS[name], annotation=TYPES[name])
            for name in names
            if name not in signature.parameters
        ]
        function.__signature__ = signature.replace(parameters=[*own, *shared])  # type: ignore[attr-defined]
        entries = (f"    {name}: {DECLARED[name].help} {DECLARED[name].more}".rstrip() for name in names)
        function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), *entries])
        return function

    return decorate
