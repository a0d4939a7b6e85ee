"""Exact principal component analysis, from the file you have to components you can explain."""

from importlib import import_module as _import_module

from eigenlens._version import __version__ as __version__

# Each name loads on first use, so that importing the package and `eigenlens --help` stay quick.
# Editors read __init__.pyi, which docs/make_stub.py writes from this list and the table of options.
_HOMES = {
    "Adequacy": "_analysis.choosing",
    "DataError": "_errors",
    "GroupDescription": "_analysis.contributions",
    "Inspection": "_model.inspection",
    "Model": "_model.model",
    "Note": "_text.notes",
    "PCA": "_estimator",
    "Report": "_report.page",
    "Rolling": "_analysis.curves.rolling",
    "Rotation": "_analysis.rotation",
    "Solver": "_model.model",
    "Source": "_sources.source",
    "Stability": "_analysis.stability",
    "Translation": "_analysis.conventions",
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
    "impute": "_analysis.imputed",
    "inspect": "_model.inspection",
    "language": "_arguments",
    "load": "_model.model",
    "outliers": "_analysis.outliers",
    "plots": "plots",
    "read": "_sources.read",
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

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'eigenlens' has no attribute {name!r}")
    module = _import_module(f"eigenlens.{_HOMES[name]}")
    globals()[name] = module if name == "plots" else getattr(module, name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
