"""A Model as a notebook shows it: a few sentences, a table beside a scree plot, and the notes folded away."""

from __future__ import annotations

import base64

import numpy as np

from eigenlens._model.model import Model
from eigenlens._report.html.render import template
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import percent, rounded
from eigenlens._views.components.scree import Scree, scree
from eigenlens._views.shared.palette import PALETTE
from eigenlens._views.summary.summary import summary

_MOST_ROWS, _MOST_BARS = 6, 15
_WIDTH, _HEIGHT, _LEFT, _TOP, _FOOT = 280, 170, 42, 8, 20  # pixels


def model_card(model: Model) -> str:
    view, bars = summary(model), scree(model)
    shown = list(zip(view.components, view.eigenvalues, view.cumulative, strict=True))[:_MOST_ROWS]
    more = model.n_components - len(shown)
    return template("model_card.html").render(
        doubts=list(map(str, view.doubts)),
        headline=sentences(*view.headline),
        header=[Message("Eigenvalue"), Message("Share"), Message("Cumulative"), Message("Meaning")],
        rows=[
            (each.name, rounded(value), percent(each.share), percent(total), each.message or "")
            for each, value, total in shown
        ],
        more=Message("And {count:count} more.", count=more) if more > 0 else None,
        scree=f"data:image/svg+xml;base64,{base64.b64encode(_picture(bars).encode()).decode()}",
        scree_title=bars.caption.title,
        notes_title=Message("Notes"),
        notes=[*view.findings, *map(str, view.notes)],
    )


def _picture(view: Scree) -> str:
    """Drawn without Matplotlib, whose import would take longer than the fit. Its grey suits light and dark themes."""
    shares = view.shares[:_MOST_BARS]
    step, floor = (_WIDTH - _LEFT) / max(len(shares), 5), _HEIGHT - _FOOT
    heights = (floor - _TOP) * shares / shares.max()
    parts = [
        f'<rect x="{_LEFT + step * at:.1f}" y="{floor - height:.1f}" width="{0.8 * step:.1f}" height="{height:.1f}"'
        f' fill="{PALETTE[0]}" opacity="{1 if at < view.kept else 0.35}"/>'
        f'<text x="{_LEFT + step * (at + 0.4):.1f}" y="{_HEIGHT - 5}" text-anchor="middle">{at + 1}</text>'
        for at, height in enumerate(heights)
    ]
    parts += [
        f'<text x="{_LEFT - 5}" y="{floor + 4 - (floor - _TOP) * part:.1f}" text-anchor="end">'
        f"{100 * part * shares.max():.0f} %</text>"
        for part in np.linspace(0, 1, 3)
    ]
    frame = f'xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}"'
    return f'<svg {frame} font-family="sans-serif" font-size="11" fill="#808890">{"".join(parts)}</svg>'
