"""What all views call the components, the variance and the analysed numbers."""

from __future__ import annotations

from eigenlens._model.state import FittedState
from eigenlens._prepare.columns.maturities import SHAPE_NAMES
from eigenlens._text.messages import Message
from eigenlens._views.shared.captions import Label


def shares_remark(fit: FittedState) -> Message:
    return Message("Percentages are of the {variance}.", variance=fit.variance_name)


def uncentred_remark(fit: FittedState) -> Message | None:
    return None if fit.request.center else Message("Spreads and correlations are taken about zero, not the mean.")


def first_components_remark(shown: int, total: int) -> Message | None:
    if shown >= total:
        return None
    return Message("Shows the first {shown:count} of {total:count} components.", shown=shown, total=total)


def shape_name(fit: FittedState, k: int) -> Message | None:
    """What a component does to a curve, if it has one of the usual shapes."""
    return SHAPE_NAMES.get(fit.shapes[k])


def component_name(k: int) -> Message:
    """Of the component at position `k`, from 0."""
    return Message("PC{number}", number=k + 1)


def name_with_shape(fit: FittedState, k: int) -> Message:
    shape = shape_name(fit, k)
    return component_name(k) if shape is None else Message("{name}, {shape}", name=component_name(k), shape=shape)


def component_label(fit: FittedState, k: int) -> Message:
    return Message("{name} ({share:percent})", name=name_with_shape(fit, k), share=fit.shares[k])


def component_heads(fit: FittedState, count: int) -> list[Label]:
    """For the columns of a heatmap."""
    return [Message("{name}\n{share:whole percent}", name=component_name(k), share=fit.shares[k]) for k in range(count)]
