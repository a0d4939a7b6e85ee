"""A fit in words."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from eigenlens._model.companions import companions
from eigenlens._model.roles import shown_name
from eigenlens._model.screening import screening_notes
from eigenlens._model.state import State
from eigenlens._model.tenors import axis_positions
from eigenlens._text.wording import agreeing, aligned, clipped, counted, listed, percent, printable

_SHOWN_COMPONENTS = 12
_NAMED_COLUMNS = 5
# A loading is large when it is at least this fraction of the component's largest.
_LARGE = 0.6
# These are in the summary's first line already.
IN_HEADLINE = ("index", "groups", "changes")


class Summary(str):
    """Text that shows as itself in a console or notebook."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def summarise(state: State) -> Summary:
    shown = min(state.kept, _SHOWN_COMPONENTS)
    shares, cumulative, meanings = state.shares, state.shares.cumsum(), describe_components(state, shown)
    rows = [[f"PC{k + 1}", percent(shares[k], 3), percent(cumulative[k], 3)] for k in range(shown)]
    table = aligned([["", "share", "cumulative"], *rows])
    table[1:] = [f"{line}   {meaning}".rstrip() for line, meaning in zip(table[1:], meanings, strict=True)]
    if state.kept > shown:
        table.append(f"... and {state.kept - shown:,} more")
    notes = [note.message for note in state.notes if note.code not in IN_HEADLINE]
    findings = [*describe_companions(state), *(note.message for note in screening_notes(state))]
    parts = [
        _lines([describe_data(state), describe_kept(state)]),
        table,
        _moves(state),
        _lines(findings),
        _lines(notes),
    ]
    return Summary("\n\n".join("\n".join(part) for part in parts if part))


def _lines(sentences: list[str]) -> list[str]:
    return [printable(text) for text in sentences]


def describe_data(state: State) -> str:
    recipe, scaling = state.recipe, state.fitted.scaling
    if recipe.image_shape:
        size = f"{counted(scaling.n_rows, 'image')} of {' x '.join(map(str, recipe.image_shape))} pixels"
    else:
        size = f"{counted(scaling.n_rows, 'row')} x {counted(len(recipe.columns), 'column')}"
    basis = f" of {recipe.basis}" if recipe.changes or recipe.dated else ""
    treatment = {
        (True, True): "standardised",
        (True, False): "centred but not scaled",
        (False, True): "scaled but not centred",
        (False, False): "neither centred nor scaled",
    }[state.request.center, scaling.scaled]
    roles = [] if recipe.index is None else [f"labelled by {clipped(shown_name(recipe.index))}"]
    if groups := companions(state).groups:
        roles.append("grouped by " + listed(f"{name} ({len(found.levels)})" for name, found in groups.items()))
    return (
        f"{size}{basis}, {treatment}."
        + (f" Rows {', '.join(roles)}." if roles else "")
        + (" Scores are whitened." if state.whiten else "")
    )


def describe_kept(state: State) -> str:
    kept, scaling = state.kept, state.fitted.scaling
    sentence = (
        f"{counted(kept, 'component')} {agreeing(kept, 'keeps', 'keep')} {percent(state.shares[:kept].sum())} of the"
        f" {state.variance_name}"
    )
    if not scaling.scaled:
        return f"{sentence}."
    return f"{sentence} ({percent((state.moves[:, :kept] ** 2).sum() / (scaling.spread**2).sum())} in original units)."


def describe_components(state: State, count: int) -> list[str]:
    """Each component by its large loadings only."""
    if state.recipe.image_shape:
        return [""] * count
    names, axis = state.recipe.columns, axis_positions(state.recipe.columns)
    ordered = state.tenors is not None or axis is not None
    meanings = []
    for k in range(count):
        direction = state.fitted.vectors[:, k]
        large = np.abs(direction) >= _LARGE * np.abs(direction).max()
        sides = []
        for word, side in (("high", direction > 0), ("low", direction < 0)):
            chosen = np.flatnonzero(large & side)
            if len(chosen) == len(names) > 2:
                sides.append(f"{word} in every column")
            elif len(chosen) and ordered:
                runs = sorted(np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1), key=len, reverse=True)
                spans = [
                    f"{names[run[0]]} to {names[run[-1]]}" if len(run) > 2 else ", ".join(str(names[at]) for at in run)
                    for run in sorted(runs[:3], key=min)
                ]
                sides.append(f"{word} {printable(', '.join(spans))}{' and more' if len(runs) > 3 else ''}")
            elif len(chosen):
                chosen = chosen[np.argsort(-np.abs(direction[chosen]), kind="stable")]
                cut = _NAMED_COLUMNS if len(chosen) > _NAMED_COLUMNS + 1 else len(chosen)
                more = f" and {len(chosen) - cut:,} more" if len(chosen) > cut else ""
                kind = agreeing(len(chosen), "column ", "columns ") if isinstance(names[0], int) else ""
                sides.append(f"{word} {kind}{', '.join(clipped(names[at], 32) for at in chosen[:cut])}{more}")
        shape = f"{state.shapes[k]}: " if state.shapes[k] else ""
        meanings.append(shape + "; ".join(sides) if k < state.fitted.rank else "no variance")
    return meanings


def describe_companions(state: State) -> Iterator[str]:
    found = companions(state)
    for name, grouping in found.groups.items():
        telling = [
            k for k in range(min(state.kept, 3)) if grouping.eta2[k] >= 0.2 and np.abs(grouping.v_test[:, k]).max() > 2
        ]
        for k in telling:
            v_test = grouping.v_test[:, k]
            high, low = (
                listed([grouping.levels[at] for at in np.argsort(-side) if side[at] > 2], 4)
                for side in (v_test, -v_test)
            )
            contrast = (
                f"{high} (high) against {low} (low)"
                if high and low
                else f"{high or low} ({'high' if high else 'low'}) against the rest"
            )
            yield f"PC{k + 1} sets {contrast}; {name} accounts for {percent(grouping.eta2[k], 0)} of its variance."
        if not telling and len(grouping.levels) > 1:
            yield f"The leading components do not separate the groups of {name}."
    for name, correlations in list(found.correlations.items())[:8]:
        if np.isnan(correlations).all():
            yield f"{name} (not fitted) does not vary, so it has no correlations."
        else:
            k = int(np.nanargmax(np.abs(correlations)))
            yield f"{name} (not fitted) correlates most with PC{k + 1}, r = {correlations[k]:.2f}."


def _moves(state: State) -> list[str]:
    """For a curve, each component as the move of one standard deviation."""
    if state.tenors is None:
        return []
    names, moves = state.recipe.columns, state.moves[:, : min(state.kept, 4)]
    shown = np.unique(
        np.linspace(0, len(names) - 1, min(len(names), 13 if max(len(str(name)) for name in names) < 8 else 6))
        .round()
        .astype(int)
    )
    decimals = int(np.clip(2 - np.floor(np.log10(np.abs(moves).max())), 0, 12))
    rows = [[f"PC{k + 1}", *(f"{move:+.{decimals}f}" for move in moves[shown, k])] for k in range(moves.shape[1])]
    return [
        f"A move of one standard deviation, in {state.recipe.basis}:",
        *aligned([["", *(clipped(names[at], 16) for at in shown)], *rows]),
    ]
