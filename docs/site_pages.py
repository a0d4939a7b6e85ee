"""MkDocs hook that adds the pages with no file in docs/: the gallery, the docstrings, and those of the top folder."""

import inspect
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from mkdocs.structure.files import File, Files

import eigenlens as el
from eigenlens._datasets import CREDITS, RATES_OPTIONS, digits, simulated_curve

ROOT = Path(__file__).resolve().parents[1]
TOP_PAGES = {
    "README.md": "overview.md",
    "README.zh.md": "overview.zh.md",
    "CHANGELOG.md": "CHANGELOG.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
}
NOTEBOOK = "examples/tutorial.ipynb"
# What each figure is drawn from, under the heading of its section.
FIGURES = {
    "The data": {
        "series": "rates",
        "spectra": "spectra",
        "pairs": 'lab, columns=["Ca", "Mg", "Nitrate", "pH"]',
        "spread": "lab",
        "covariance": "rates",
        "correlation": "lab",
    },
    "The components": {
        "scree": "lab",
        "choice": 'lab, predict="Site"',
        "loadings": "lab",
        "contributions": "lab",
        "correlation_circle": "lab",
        "equation": "lab",
    },
    "The rows": {"scores": "lab", "biplot": "lab", "associations": "lab", "reconstruction": "rates", "parity": "lab"},
    "Outliers": {"outliers": "lab", "monitor": "lab", "blame": "lab"},
    "Yield curves": {
        "moves": "rates",
        "scores_over_time": "rates",
        "rolling": "el.rolling(curve, 120)",
        "history": 'el.history(rates, {"2Y": -0.5, "5Y": 1, "10Y": -0.5})',
    },
    "Images": {"eigenimages": "digits", "gallery": "digits"},
}


def on_files(files: Files, config: Any) -> Files:
    pages = {name: (ROOT / source).read_bytes() for source, name in TOP_PAGES.items()}
    pages |= {NOTEBOOK: (ROOT / NOTEBOOK).read_bytes(), "gallery.md": gallery(), "docstrings.md": docstrings()}
    for name, content in (*pages.items(), *pictures()):
        files.append(File.generated(config, name, content=content))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    """Links are written for the repository, whose two folders of pages are one in the site."""
    return re.sub(r"\]\((?:docs/|\.\./)?([^)#]*)", lambda link: f"]({TOP_PAGES.get(link[1], link[1])}", markdown)


def docstrings() -> str:
    names = [name for name in el.__all__ if name != "plots"]
    sections = {
        "Functions": [name for name in names if not inspect.isclass(getattr(el, name))],
        "Classes": [name for name in names if inspect.isclass(getattr(el, name))],
        "Figures": [f"plots.{name}" for name in el.plots.__all__],
    }
    lines = ["# Signatures and docstrings", "The [Python reference](python.md) arranges these names by task."]
    for heading, members in sections.items():
        lines += [f"## {heading}", *(f"::: {_home(name)}" for name in members)]
    return "\n\n".join(lines)


def _home(name: str) -> str:
    """Where it is defined, since the package loads its names on first use."""
    if name.startswith("plots."):
        figure = getattr(el.plots, name.removeprefix("plots."))
        return f"{figure.__module__}.{figure.__name__}"
    return f"eigenlens.{el._HOMES[name]}.{name}"


def gallery() -> str:
    lines = [
        "# Gallery",
        "These are all the figures, whose [options](python.md#figures) are in the reference. `lab` is a fit of"
        " `examples/lab.csv`, `rates` one of the daily changes of `curve`, and `spectra` one of absorbances. All three"
        f" are simulated. `digits` is a fit of these images: {CREDITS['digits']}.",
    ]
    for heading, figures in FIGURES.items():
        lines.append(f"## {heading}")
        for name, arguments in figures.items():
            says = getattr(el.plots, name).__doc__.splitlines()[0]
            lines += [f"### {name}", says, f"`el.plots.{name}({arguments})`", f"![{name}](gallery/{name}.png)"]
    return "\n\n".join(lines)


def pictures() -> Iterator[tuple[str, bytes]]:
    curve, calls = simulated_curve(), {name: call for figures in FIGURES.values() for name, call in figures.items()}
    names = {"el": el, "curve": curve, "rates": el.fit(curve, **RATES_OPTIONS), "digits": digits()}
    names |= {"lab": el.fit(ROOT / "examples/lab.csv"), "spectra": el.fit(simulated_spectra())}
    for name in el.plots.__all__:  # so a figure that the gallery lacks fails the build
        figure, picture = eval(f"el.plots.{name}({calls[name]})", names), io.BytesIO()
        figure.savefig(picture, format="png", dpi=100)
        plt.close(figure)
        yield f"gallery/{name}.png", picture.getvalue()


def simulated_spectra() -> pd.DataFrame:
    rng, wavelengths = np.random.default_rng(0), np.arange(1100, 1700, 4)
    bands = np.exp(-(((wavelengths - np.array([[1200], [1390], [1460]])) / 35) ** 2))
    absorbances = rng.uniform(0.2, 1, (40, 3)) @ bands + 0.004 * rng.standard_normal((40, len(wavelengths)))
    return pd.DataFrame(absorbances, columns=[f"{wavelength} nm" for wavelength in wavelengths])
