"""What all views call the components, the variance and the analysed numbers."""

from __future__ import annotations

from eigenlens._model.state import State
from eigenlens._text.messages import Message
from eigenlens._views.units import IN_ORIGINAL_UNITS

_BASES = {
    None: Message("levels"),
    "diff": Message("differences"),
    "relative": Message("relative changes"),
    "log": Message("log changes"),
}
_SHAPES = {"level": Message("level"), "slope": Message("slope"), "curvature": Message("curvature")}


def basis_name(state: State) -> Message:
    """What the analysed numbers are."""
    return _BASES[state.recipe.changes]


def variance_name(state: State) -> Message:
    """What the shares are shares of."""
    quantity = Message("variance") if state.request.center else Message("sum of squares")
    if state.fitted.scaling.scaled:
        return Message("standardised {quantity}", quantity=quantity)
    return Message("{quantity} {units}", quantity=quantity, units=IN_ORIGINAL_UNITS)


def shares_remark(state: State) -> Message:
    return Message("Percentages are of the {variance}.", variance=variance_name(state))


def shape_name(state: State, k: int) -> Message | None:
    """What a component does to a curve, if it has one of the usual shapes."""
    return _SHAPES.get(state.shapes[k])


def component_name(k: int) -> Message:
    """Of the component at position `k`, from 0."""
    return Message("PC{number}", number=k + 1)


def name_with_shape(state: State, k: int) -> Message:
    shape = shape_name(state, k)
    return component_name(k) if shape is None else Message("{name}, {shape}", name=component_name(k), shape=shape)


def component_label(state: State, k: int) -> Message:
    return Message("{name} ({share:percent})", name=name_with_shape(state, k), share=state.shares[k])
