"""Exact principal component analysis, from the file you have to components you can explain."""

from importlib import import_module as _import_module

from eigenlens._version import __version__ as __version__

# Each name loads on first use, so that importing the package and `eigenlens --help` stay quick.
# Editors read __init__.pyi, which docs/make_stub.py writes from this list and the table of options.
_HOMES = {
    "Adequacy": "_analysis.components.adequacy",
    "Animation": "plots._animation",
    "DataError": "_errors",
    "GroupDescription": "_analysis.groups.describe",
    "Inspection": "_model.inspect",
    "Model": "_model.model",
    "Note": "_text.notes",
    "OverallTest": "_analysis.groups.overall",
    "PCA": "_estimators.pca",
    "Portfolio": "_analysis.rates.portfolio_files",
    "Report": "_report.pages.report",
    "Rolling": "_analysis.rolling.rolling",
    "Rotation": "_analysis.components.rotation",
    "Solver": "_model.model",
    "Source": "_sources.source",
    "Stability": "_analysis.components.bootstrap",
    "TablePCA": "_estimators.table_pca",
    "Translation": "_analysis.components.conventions",
    "adequacy": "_analysis.components.adequacy",
    "animate": "plots._animation",
    "associations": "_analysis.groups.associations",
    "blame": "_analysis.outliers.blame",
    "choose_components": "_analysis.components.choose_components",
    "clusters": "_analysis.groups.clusters",
    "composite": "_analysis.composite.index",
    "contributions": "_analysis.components.contributions",
    "cos2": "_analysis.components.contributions",
    "describe_groups": "_analysis.groups.describe",
    "fit": "_model.fit.fit",
    "hedge": "_analysis.rates.hedging",
    "history": "_analysis.rates.history",
    "impute": "_analysis.impute",
    "inspect": "_model.inspect",
    "language": "_arguments",
    "load": "_model.model",
    "outliers": "_analysis.outliers.screen",
    "patterns": "_analysis.components.patterns",
    "plots": "plots",
    "read": "_sources.read",
    "reconstruction_error": "_analysis.reconstruction_error",
    "report": "_report.pages.report",
    "risk": "_analysis.rates.risk",
    "rolling": "_analysis.rolling.rolling",
    "rotate": "_analysis.components.rotation",
    "shock": "_analysis.rates.shocks",
    "stability": "_analysis.components.bootstrap",
    "supplementary": "_analysis.groups.describe",
    "tables": "_analysis.components.standard_tables",
    "translate": "_analysis.components.conventions",
    "tutorial": "_tutorial.page",
    "value_at_risk": "_analysis.rates.risk",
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
