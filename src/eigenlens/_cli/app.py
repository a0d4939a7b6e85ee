"""`eigenlens app`."""

import sys
from typing import Annotated

from typer import Argument, Option


def app(
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE...]", help="Files or a folder to open, with any saved model.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="Listen on this port; a free one by default.")] = 0,
) -> None:
    """Open eigenlens in the browser, where no command need be typed."""
    from eigenlens._app.server import serve
    from eigenlens._text.languages import current_language

    chosen = any(word.partition("=")[0] == "--language" for word in sys.argv)
    serve(files or [], port, not no_browser, current_language() if chosen else None)
