"""The data behind `eigenlens demo`."""

from eigenlens._arguments import check_choice
from eigenlens._datasets import digits, simulated_curve, wines
from eigenlens._model.fit.fit import fit
from eigenlens._model.model import Model
from eigenlens._text.messages import Message


def demo_model(name: str, drop_rows: list[str] | None = None) -> tuple[Model, str]:
    """The fit and its title."""
    check_choice(name, ("wine", "rates", "digits"), "demo")
    if name == "rates":
        curve = fit(simulated_curve(), 3, changes="diff", scale=False, drop_rows=drop_rows)
        return curve, str(Message("A simulated yield curve"))
    if name == "digits":
        return digits(drop_rows), str(Message("Handwritten digits (Alpaydin and Kaynak, UCI repository)"))
    return wines(drop_rows), str(Message("Italian wines (Forina et al., UCI repository)"))
