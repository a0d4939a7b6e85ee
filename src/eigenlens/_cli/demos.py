"""The data behind `eigenlens demo`."""

from eigenlens._arguments import check_choice
from eigenlens._datasets import CREDITS, RATES_OPTIONS, digits, simulated_curve, wines
from eigenlens._model.fit.fit import fit
from eigenlens._model.model import Model


def demo_model(name: str, drop_rows: list[str] | None = None) -> tuple[Model, str]:
    """The fit and its title."""
    check_choice(name, tuple(CREDITS), "demo")
    if name == "rates":
        return fit(simulated_curve(), **RATES_OPTIONS, drop_rows=drop_rows), str(CREDITS[name])
    return (digits if name == "digits" else wines)(drop_rows), str(CREDITS[name])
