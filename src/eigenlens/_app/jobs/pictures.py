"""Any figure, at a journal's width."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from eigenlens._app.jobs.analysis import Analysis
from eigenlens._app.jobs.commands import command
from eigenlens._app.ui_strings import FIGURES
from eigenlens._errors import DataError
from eigenlens._model.model import Model, has_rows, state_of, with_data
from eigenlens._text.wording import quoted

_MAPS, _ROTATED = ("scores", "biplot"), ("biplot", "loadings")
_WITHOUT_ROWS = ("scree", "eigenvalues", "loadings", "correlation_circle", "contributions", "correlation")
_MOST_COLOURINGS = 200
_DPI, _PREVIEW_DPI = 600, 200


def choices(analysis: Analysis) -> dict[str, Any]:
    model = analysis.model
    fit, roles = state_of(model), state_of(model).recipe.roles
    suited = {
        "eigenimages": bool(fit.layout.grid),
        "gallery": fit.layout.is_picture,
        "moves": fit.layout.maturities is not None,
        "associations": bool(roles.groups or roles.supplementary),
    }
    columns = fit.columns[:_MOST_COLOURINGS] if fit.layout.named else ()
    return {
        "figures": [kind for kind in FIGURES if suited.get(kind, True) and (has_rows(model) or kind in _WITHOUT_ROWS)],
        "colourings": [*roles.groupings, *roles.supplementary, *columns],
        "components": len(fit.eigenvalues),
    }


def draw(analysis: Analysis, folder: Path, preview: bool) -> dict[str, str]:
    """Returns its caption, and the command that draws it."""
    from eigenlens import plots
    from eigenlens.plots._helpers.figure import set_width
    from eigenlens.plots._helpers.saving import picture_bytes
    from eigenlens.plots._helpers.showing import off_screen

    picture, extras = analysis.ask.picture, analysis.ask.extras
    if picture is None or picture.kind not in FIGURES:
        raise DataError(f"There is no figure called {quoted(picture and picture.kind)}.")
    kind = "scree" if picture.kind == "eigenvalues" else picture.kind
    given: dict[str, Any] = {} if kind == picture.kind else {"view": picture.kind}
    flags = dict(given)
    if kind in (*_MAPS, "correlation_circle"):
        given["components"], flags["components"] = picture.components, list(picture.components)
    if kind in _MAPS:
        given |= {"color": picture.color, "ellipses": picture.ellipses != "none" and picture.ellipses}
        flags |= given | {"components": flags["components"]}
        if picture.color is None and (clusters := analysis.clustered.clusters) and len(clusters.sizes) > 1:
            given["color"], flags["clusters"] = clusters.members, extras.clusters
    if kind in _ROTATED:
        given["rotation"] = flags["rotate"] = extras.rotation
    with off_screen():
        figure = getattr(plots, kind)(_drawn(analysis), **given, bare=picture.bare)
    set_width(figure, picture.width / 25.4)
    name = f"{analysis.stem}-{picture.kind.replace('_', '-')}.{picture.format}"
    if preview:
        (folder / "preview.png").write_bytes(picture_bytes(figure, "png", _PREVIEW_DPI))
    else:
        (folder / name).write_bytes(picture_bytes(figure, picture.format, _DPI))
    flags |= {"width": f"{picture.width:g}mm", "dpi": _DPI, "bare": picture.bare or None, "output": name}
    return {"caption": figure.caption, "command": command(analysis, ["plot", kind], flags)}


def _drawn(analysis: Analysis) -> Model:
    if analysis.ask.model is None:
        return analysis.model
    return with_data(analysis.saved, analysis.source)
