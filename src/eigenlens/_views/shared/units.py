"""Every phrase that says what units a number is in. Views show the rows as they were analysed."""

from eigenlens._model.state import FittedState
from eigenlens._prepare.columns.maturities import BP_IN_PERCENT
from eigenlens._text.messages import Message, sentences

IN_ORIGINAL_UNITS = Message("in original units")
IN_ITS_OWN_UNITS = Message("in its own units")
IN_EACH_COLUMNS_UNITS = Message("in each column's units")
IN_THE_COLUMNS_OWN_UNITS = Message("in the columns' own units")
IN_THE_DATAS_OWN_UNITS = Message("in the data's own units")
BP_REMARK = Message("Basis points take the values to be yields in percent.")

_PIXELS = {
    "standard": Message("Each pixel was standardised, so quiet pixels count as much as busy ones."),
    "pareto": Message("Each pixel was divided by the root of its standard deviation, so quiet pixels count for more."),
    "none": Message(
        "Pixels share one unit, so they were not scaled: scaling would give a blank corner the weight of the subject."
    ),
}
_NUMBERS = Message("Each column of numbers was divided by its standard deviation.")
_CATEGORIES = Message(
    "Each category became a column of 0 and 1, and was divided by the root of its share of the rows, so that a rare"
    " category lies far from the centre."
)
_COLUMNS = {
    "standard": (
        "The columns were standardised: each was divided by its standard deviation, so that its units do not decide its"
        " weight."
    ),
    "pareto": (
        "The columns were Pareto-scaled: each was divided by the root of its standard deviation. A column that varies"
        " more still counts for more, but less so than without scaling."
    ),
    "none": (
        "The columns were not scaled, so the components are {units}, and a column that varies more counts for more."
    ),
}


def basis_remark(fit: FittedState) -> Message | None:
    return Message("Values are {basis}.", basis=fit.recipe.basis) if fit.recipe.changes else None


def steps_remark(fit: FittedState) -> Message | None:
    """For a figure of values, if a step has changed their units."""
    return fit.recipe.units_remark if fit.recipe.changes_units else None


def shown_per_unit(fit: FittedState) -> int:
    """What a move is multiplied by to show it: those of yields are in basis points."""
    return BP_IN_PERCENT if fit.in_percent else 1


def values_name(fit: FittedState) -> Message:
    """What to call the analysed values, beside their reconstruction."""
    return Message("prepared") if fit.recipe.changes_units else Message("original")


def scaling_explained(fit: FittedState) -> Message:
    pixels = sentences(
        Message("Each image is one row of {count:count} numbers.", count=len(fit.columns)), _PIXELS[fit.scaling.method]
    )
    by_kind = {"grid": pixels, "mixed": sentences(_NUMBERS, _CATEGORIES), "categories": _CATEGORIES}
    if not fit.scaling.scaled:
        by_kind["field"] = Message("The cells of a field share one unit, so they were not scaled.")
    plain = Message(_COLUMNS[fit.scaling.method], units=fit.recipe.units(IN_THE_DATAS_OWN_UNITS))
    weighted = None if fit.scaling.column_weights is None else Message("Each was then multiplied by its weight.")
    return sentences(steps_remark(fit), by_kind.get(fit.layout.kind, plain), weighted)
