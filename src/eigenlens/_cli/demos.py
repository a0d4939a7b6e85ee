"""The data behind `eigenlens demo`."""

import numpy as np
import pandas as pd

from eigenlens._arguments import check_choice
from eigenlens._model.fitting import fit
from eigenlens._model.model import Model

_MATURITIES = {"3M": 0.25, "6M": 0.5, "1Y": 1, "2Y": 2, "3Y": 3, "5Y": 5, "7Y": 7, "10Y": 10, "20Y": 20, "30Y": 30}


def demo_model(name: str) -> tuple[Model, str]:
    """The fit and its title."""
    check_choice(name, ("wine", "rates", "digits"), "demo")
    if name == "rates":
        return fit(simulated_curve(), 3, changes="diff", scale=False), "A simulated yield curve"
    from sklearn import datasets

    if name == "digits":
        digits = datasets.load_digits()
        groups = pd.Series(digits.target, name="digit")
        return fit(digits.images, groups=groups), "Handwritten digits (Alpaydin and Kaynak, UCI repository)"
    wine = datasets.load_wine(as_frame=True)
    table = wine.data.assign(cultivar=[f"cultivar {number + 1}" for number in wine.target])
    return fit(table), "Italian wines (Forina et al., UCI repository)"


def simulated_curve(days: int = 750) -> pd.DataFrame:
    """Daily yields in percent, from Nelson and Siegel's three factors on random walks, plus noise."""
    rng = np.random.default_rng(7)
    years = np.array(list(_MATURITIES.values())) / 2
    slope = (1 - np.exp(-years)) / years
    shapes = np.vstack([np.ones(len(years)), slope, slope - np.exp(-years)])
    steps = rng.standard_t(8, (days, 3)) * [0.045, 0.05, 0.1]
    steps[:, 1] -= 0.5 * steps[:, 0]
    yields = (np.array([4.5, -1.0, 0.5]) + steps.cumsum(axis=0)) @ shapes + 0.003 * rng.standard_normal(
        (days, len(years))
    )
    return pd.DataFrame(yields.round(3), pd.bdate_range("2021-01-04", periods=days, name="date"), list(_MATURITIES))
