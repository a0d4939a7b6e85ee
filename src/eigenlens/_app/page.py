"""The app's one page. It is the report's, without a fit in it yet."""

from __future__ import annotations

from typing import Any

from eigenlens._app.controls import controls
from eigenlens._app.ui_strings import FIGURES, ROLES, WORDS
from eigenlens._app.uploads import MOST_BYTES, MOST_FILES
from eigenlens._report.html.bundle import asset, plotly_script
from eigenlens._report.html.render import rendered
from eigenlens._text.languages import speaking
from eigenlens._text.messages import Message
from eigenlens._text.wording import byte_size
from eigenlens._version import __version__

_HOME = "_app/assets"


def prepare() -> None:
    """While the browser starts."""
    plotly_script()


def app_page(language: str, given: dict[str, Any]) -> bytes:
    with speaking(language):
        limits = Message(
            "Your files stay on this computer, and the app's copies are deleted when it ends. It takes up to {size} and"
            " {count:count} files.",
            size=byte_size(MOST_BYTES),
            count=MOST_FILES,
        )
        data = {"language": language, "given": given, "controls": controls(), "roles": ROLES, "figures": FIGURES}
        return rendered(
            "app",
            [],
            data | {"words": WORDS},
            _HOME,
            title=Message("Principal component analysis"),
            app=WORDS,
            chosen=language,
            limits=limits,
            app_style=asset(f"{_HOME}/templates/app.css"),
            footer=Message("Made by eigenlens {version}, with charts by Plotly.", version=__version__),
        ).encode(errors="replace")
