"""A portfolio as people give it: by name, in order or in a file, as exposures or DV01s, at any maturity of a curve."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from eigenlens._analysis.rates.portfolio_files import Portfolio, read_book
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._model.state import FittedState
from eigenlens._output import PathLike
from eigenlens._prepare.columns.maturities import BP_IN_PERCENT, column_of_maturity, looks_like_percent
from eigenlens._sources.formats.dataframes import is_frame
from eigenlens._sources.source import Source
from eigenlens._table.maturity_names import tenor
from eigenlens._text.advice import option
from eigenlens._text.messages import Message
from eigenlens._text.notes import in_english
from eigenlens._text.wording import counted, quoted

Amounts: TypeAlias = Mapping[Any, float | str] | pd.Series | Sequence[float] | Array
Holdings: TypeAlias = Amounts | pd.DataFrame | PathLike | Source | Portfolio

_IN_BP = re.compile(r"(.*?)\s*bps?\s*", re.IGNORECASE)
_UNLIKELY_MOVE = 5  # percentage points


class PercentWarning(UserWarning):
    """Basis points were applied to numbers that may not be yields in percent."""


@dataclass(frozen=True)
class Book:
    exposures: Array  # by column: the profit from a rise of 1
    is_dv01: bool  # as it was given
    remarks: tuple[Message, ...]

    @property
    def unit(self) -> Message:
        return Message("the currency of the DV01s" if self.is_dv01 else "the units of the exposures")


@dataclass(frozen=True)
class KeyRates:
    """Amounts at some columns, or between two maturities."""

    mixes: Array  # (columns, amounts): what each is made of
    amounts: Array
    remarks: tuple[Message, ...]


def book_of(fit: FittedState, exposures: Holdings | None, dv01: Holdings | None) -> Book:
    if (exposures is None) == (dv01 is None):
        raise DataError(f"Give the portfolio either as {option('exposures')} or, for yields, as {option('dv01')}.")
    given: Any = exposures if dv01 is None else dv01
    argument, per_unit = ("exposures", 1) if dv01 is None else ("dv01", -BP_IN_PERCENT)
    cautions = () if dv01 is None else percent_cautions(fit, option(argument))
    if isinstance(given, str | os.PathLike | Source | Portfolio) or is_frame(given):
        pairs, said = read_book(given if isinstance(given, Portfolio) else Portfolio(given), fit, argument)
    elif hasattr(given, "items"):
        pairs, said = list(given.items()), []
    else:
        return Book(_in_order(fit, given, argument) * per_unit, dv01 is not None, cautions)
    by_column, split = np.zeros(len(fit.columns)), {}
    for (name, _), amount in zip(pairs, numbers([amount for _, amount in pairs], argument), strict=True):
        parts = _parts_of(fit, name)
        by_column[list(parts)] += amount * np.array(list(parts.values()))
        if len(parts) > 1:
            split[name] = _split_remark(fit, name, parts)
    return Book(by_column * per_unit + 0.0, dv01 is not None, (*cautions, *said, *_split_remarks(split)))


def given_moves(fit: FittedState, given: Any) -> KeyRates:
    """Each may be in basis points, as "25bp"."""
    if not hasattr(given, "items"):
        return KeyRates(np.eye(len(fit.columns)), _in_order(fit, given, "given"), ())
    pairs = list(given.items())
    in_bp = [_IN_BP.fullmatch(move) if isinstance(move, str) else None for _, move in pairs]
    cautions = percent_cautions(fit, "A move in bp") if any(in_bp) else ()
    moves = numbers([move if bp is None else bp[1] for (_, move), bp in zip(pairs, in_bp, strict=True)], "given")
    moves /= [1 if bp is None else BP_IN_PERCENT for bp in in_bp]
    mixes, split = np.zeros((len(fit.columns), len(pairs))), {}
    for at, (name, _) in enumerate(pairs):
        parts = _parts_of(fit, name)
        mixes[list(parts), at] = list(parts.values())
        if len(parts) > 1:
            split[name] = _split_remark(fit, name, parts)
    if fit.in_percent and not any(in_bp) and (largest := np.abs(moves).max(initial=0)) >= _UNLIKELY_MOVE:
        template = "A move of {move:g} is {bp:,.0f} bp. For basis points, write {move:g}bp."
        cautions = (Message(template, move=largest, bp=largest * BP_IN_PERCENT),)
    return KeyRates(mixes, moves, (*cautions, *_split_remarks(split)))


def percent_cautions(fit: FittedState, what: str) -> tuple[Message, ...]:
    """Raises on a basis where a basis point has no meaning."""
    if not fit.recipe.keeps_units:
        basis = "values that a step has changed" if fit.recipe.changes_units else in_english(fit.recipe.basis)
        raise DataError(
            f"{what} needs a model in the yields' own units, and this one is of {basis}.\nFit again with"
            f" {option('changes', 'diff')} and no {option('steps')}."
        )
    size = fit.level_size
    if size is None or looks_like_percent(size):
        return ()
    caution = Message(
        "A basis point was taken as 0.01, but the values are about {size:rounded} at most. If they are not yields in"
        " percent, the result is wrong; `exposures` and moves without bp work in any unit.",
        size=size,
    )
    warnings.warn(str(caution), PercentWarning, stacklevel=4)
    return (caution,)


def numbers(amounts: Any, argument: str) -> Array:
    try:
        found = np.array(amounts, dtype=np.float64, ndmin=1)
    except (TypeError, ValueError):
        found = np.array([np.nan])
    if found.ndim != 1 or not np.isfinite(found).all():
        raise DataError(f"{option(argument)} takes finite numbers, by name or in order, not {quoted(amounts)}.")
    return found


def _in_order(fit: FittedState, amounts: Any, argument: str) -> Array:
    found = numbers(amounts, argument)
    if len(found) != len(fit.columns):
        raise DataError(
            f"{option(argument)} has {counted(len(found), 'value')}, but the model has"
            f" {counted(len(fit.columns), 'column')}. Give them by name."
        )
    return found


def _parts_of(fit: FittedState, name: Hashable) -> dict[int, float]:
    """By position: one column, or the two maturities on either side, weighted by their nearness."""
    try:
        return {fit.position(name): 1.0}
    except DataError:
        years = tenor(name, bare=True)
        if fit.layout.maturities is None or not years:
            raise
    if (same := column_of_maturity(years, fit.columns)) is not None:
        return {fit.position(same): 1.0}
    shorter, longer = np.flatnonzero(fit.layout.maturities < years), np.flatnonzero(fit.layout.maturities > years)
    if not len(shorter) or not len(longer):
        first, last = (fit.columns[at] for at in (fit.layout.maturities.argmin(), fit.layout.maturities.argmax()))
        raise DataError(
            f"The maturity {quoted(name)} lies beyond the model's, which run from {first} to {last}.\nMove its amount"
            " to the nearest, or fit a longer curve."
        )
    below, above = (
        int(shorter[fit.layout.maturities[shorter].argmax()]),
        int(longer[fit.layout.maturities[longer].argmin()]),
    )
    onward = float(
        (years - fit.layout.maturities[below]) / (fit.layout.maturities[above] - fit.layout.maturities[below])
    )
    return {below: 1 - onward, above: onward}


def _split_remark(fit: FittedState, name: Hashable, parts: dict[int, float]) -> Message:
    (below, share), (above, _) = parts.items()
    return Message(
        "{name} ({share:whole percent} to {below}, the rest to {above})",
        name=name,
        share=share,
        below=fit.columns[below],
        above=fit.columns[above],
    )


def _split_remarks(split: Mapping[Hashable, Message]) -> tuple[Message, ...]:
    return (Message("Split between two maturities: {parts:list}.", parts=list(split.values())),) if split else ()
