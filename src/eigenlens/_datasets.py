"""The built-in data of the lesson and the demos."""

from typing import Any

import numpy as np
import pandas as pd

from eigenlens._model.fit.fit import fit
from eigenlens._model.model import Model
from eigenlens._text.messages import Message

CREDITS = {
    "wine": Message("Italian wines (Forina et al., UCI repository)"),
    "rates": Message("A simulated yield curve"),
    "digits": Message("Handwritten digits (Alpaydin and Kaynak, UCI repository)"),
}
RATES_OPTIONS: dict[str, Any] = {"n_components": 3, "changes": "diff", "scale": False}
_MATURITIES = {"3M": 0.25, "6M": 0.5, "1Y": 1, "2Y": 2, "3Y": 3, "5Y": 5, "7Y": 7, "10Y": 10, "20Y": 20, "30Y": 30}


def twenty_points() -> Model:
    rng = np.random.RandomState(1)
    points = (rng.rand(2, 2) @ rng.normal(scale=5, size=(2, 20))).T
    return fit(pd.DataFrame(points, columns=["x", "y"]), scale=False)


def wine_table() -> pd.DataFrame:
    from sklearn.datasets import load_wine

    wine = load_wine(as_frame=True)
    cultivars = [str(Message("cultivar {number}", number=number + 1)) for number in wine.target]
    return wine.data.assign(**{str(Message("cultivar")): cultivars})


def wines(drop_rows: list[str] | None = None) -> Model:
    return fit(wine_table(), drop_rows=drop_rows)


def digits(drop_rows: list[str] | None = None) -> Model:
    from sklearn.datasets import load_digits

    found = load_digits()
    return fit(found.images, groups=pd.Series(found.target, name=str(Message("digit"))), drop_rows=drop_rows)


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
