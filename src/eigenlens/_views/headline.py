"""The two sentences that open a summary: what was analysed, and how much was kept."""

from __future__ import annotations

from eigenlens._model.companions import companions
from eigenlens._model.model import Model, state_of
from eigenlens._model.state import State
from eigenlens._sources.table import UNNAMED
from eigenlens._text.messages import Message
from eigenlens._text.notes import Note
from eigenlens._views.captions import sentences
from eigenlens._views.terms import basis_name, variance_name
from eigenlens._views.units import IN_ORIGINAL_UNITS

# The codes of the notes whose facts the headline gives.
_IN_HEADLINE = ("index", "groups", "changes")
# By whether the columns were centred, and whether they were scaled.
_TREATMENTS = {
    (True, True): Message("standardised"),
    (True, False): Message("centred but not scaled"),
    (False, True): Message("scaled but not centred"),
    (False, False): Message("neither centred nor scaled"),
}


def describe_data(model: Model) -> Message:
    state = state_of(model)
    treatment = _TREATMENTS[state.request.center, state.fitted.scaling.scaled]
    roles = _roles(state)
    return sentences(
        Message("{size}, {treatment}.", size=_size(state), treatment=treatment),
        Message("Rows {roles:commas}.", roles=roles) if roles else None,
        Message("Scores are whitened.") if state.whiten else None,
    )


def _size(state: State) -> Message:
    recipe, n_rows = state.recipe, state.fitted.scaling.n_rows
    if recipe.image_shape:
        size = Message("{rows:# image|# images} of {shape:dimensions} pixels", rows=n_rows, shape=recipe.image_shape)
    else:
        size = Message("{rows:# row|# rows} x {columns:# column|# columns}", rows=n_rows, columns=len(recipe.columns))
    if recipe.changes or recipe.dated:
        return Message("{size} of {basis}", size=size, basis=basis_name(state))
    return size


def _roles(state: State) -> list[Message]:
    roles, index = [], state.recipe.index
    if index == UNNAMED:
        roles.append(Message("labelled by the unnamed first column"))
    elif index is not None:
        roles.append(Message("labelled by {column:clipped}", column=index))
    groups = [
        Message("{column} ({levels})", column=name, levels=len(grouping.levels))
        for name, grouping in companions(state).groups.items()
    ]
    if groups:
        roles.append(Message("grouped by {groups:list}", groups=groups))
    return roles


def describe_kept(model: Model) -> Message:
    state = state_of(model)
    kept, scaling = state.kept, state.fitted.scaling
    values = {"kept": kept, "share": state.shares[:kept].sum(), "variance": variance_name(state)}
    if not scaling.scaled:
        return Message("{kept:# component keeps|# components keep} {share:percent} of the {variance}.", **values)
    return Message(
        "{kept:# component keeps|# components keep} {share:percent} of the {variance} ({unscaled:percent} {units}).",
        unscaled=(state.moves[:, :kept] ** 2).sum() / (scaling.spread**2).sum(),
        units=IN_ORIGINAL_UNITS,
        **values,
    )


def further_notes(model: Model) -> list[Note]:
    """Those that do not repeat the headline."""
    return [note for note in model.notes if note.code not in _IN_HEADLINE]
