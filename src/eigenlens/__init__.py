"""Exact principal component analysis, from the file you have to components you can explain."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from eigenlens._version import __version__ as __version__

if _TYPE_CHECKING:
    from eigenlens import plots
    from eigenlens._analysis.associations import associations
    from eigenlens._analysis.blame import blame
    from eigenlens._analysis.choosing import adequacy, choose_components
    from eigenlens._analysis.contributions import contributions, cos2, describe_groups, supplementary
    from eigenlens._analysis.conventions import translate
    from eigenlens._analysis.curves.hedging import hedge
    from eigenlens._analysis.curves.history import history
    from eigenlens._analysis.curves.portfolio import risk, value_at_risk
    from eigenlens._analysis.curves.rolling import rolling
    from eigenlens._analysis.curves.shocks import shock
    from eigenlens._analysis.outliers import outliers
    from eigenlens._analysis.recovery import impute, reconstruction_error
    from eigenlens._analysis.rotation import rotate
    from eigenlens._analysis.stability import stability
    from eigenlens._arguments import language
    from eigenlens._errors import DataError
    from eigenlens._estimator import PCA
    from eigenlens._model.fitting import fit
    from eigenlens._model.model import Model, load
    from eigenlens._report.page import report
    from eigenlens._report.tutorial import tutorial
    from eigenlens._sources.reading import read
    from eigenlens.plots._animation import animate

# Each name loads on first use, so that importing the package and `eigenlens --help` stay quick.
_HOMES = {
    "DataError": "_errors",
    "Model": "_model.model",
    "PCA": "_estimator",
    "adequacy": "_analysis.choosing",
    "animate": "plots._animation",
    "associations": "_analysis.associations",
    "blame": "_analysis.blame",
    "choose_components": "_analysis.choosing",
    "contributions": "_analysis.contributions",
    "cos2": "_analysis.contributions",
    "describe_groups": "_analysis.contributions",
    "fit": "_model.fitting",
    "hedge": "_analysis.curves.hedging",
    "history": "_analysis.curves.history",
    "impute": "_analysis.recovery",
    "language": "_arguments",
    "load": "_model.model",
    "outliers": "_analysis.outliers",
    "plots": "plots",
    "read": "_sources.reading",
    "reconstruction_error": "_analysis.recovery",
    "report": "_report.page",
    "risk": "_analysis.curves.portfolio",
    "rolling": "_analysis.curves.rolling",
    "rotate": "_analysis.rotation",
    "shock": "_analysis.curves.shocks",
    "stability": "_analysis.stability",
    "supplementary": "_analysis.contributions",
    "translate": "_analysis.conventions",
    "tutorial": "_report.tutorial",
    "value_at_risk": "_analysis.curves.portfolio",
}

__all__ = [
    "PCA", "DataError", "Model", "adequacy", "animate", "associations", "blame", "choose_components", "contributions",
    "cos2", "describe_groups", "fit", "hedge", "history", "impute", "language", "load", "outliers", "plots", "read",
    "reconstruction_error", "report", "risk", "rolling", "rotate", "shock", "stability", "supplementary", "translate",
    "tutorial", "value_at_risk",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'eigenlens' has no attribute {name!r}")
    module = _import_module(f"eigenlens.{_HOMES[name]}")
    globals()[name] = module if name == "plots" else getattr(module, name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
