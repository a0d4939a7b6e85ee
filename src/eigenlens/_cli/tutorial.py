"""`eigenlens tutorial`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eigenlens._cli import flags
from eigenlens._cli.inputs import check_outputs, fitted, input_files, opened
from eigenlens._cli.terminal import tell
from eigenlens._errors import DataError
from eigenlens._text.messages import Message
from eigenlens._text.python_call import python_call

_SUFFIXES = (".html", ".htm")
_PIPED = "table.csv"


@flags.taking(options=flags.fitting, read=flags.reading)
def tutorial(
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE...]", help="Your own table, for the second part.")
    ] = None,
    output: Annotated[Path, Option("-o", "--output", help="The .html file to write.")] = Path(
        "eigenlens-tutorial.html"
    ),
    *,
    options: flags.Values,
    read: flags.Values,
) -> None:
    """Write a first lesson on PCA, on built-in data or on your own."""
    from eigenlens._model.model import state_of
    from eigenlens._text.notes import doubt_lines
    from eigenlens._tutorial.page import write_tutorial
    from eigenlens._views.summary.headline import doubts

    if not files:
        if options or read:
            raise DataError("Those flags say how to fit a table, so they need a FILE.")
        check_outputs([(output, _SUFFIXES)], [])
        write_tutorial(None, output)
    else:
        with opened(files, read) as source:
            check_outputs([(output, _SUFFIXES)], input_files(source, options))
            paths = [_PIPED if name == "-" else name for name in files]
            call = python_call(paths[0] if len(paths) == 1 else paths, read | options)
            if "-" in files:
                call += f"  # first save what you piped in as {_PIPED}"
            model = fitted(source, options)
            write_tutorial(model, output, call)
        tell(doubt_lines(doubts(model)))
        if state_of(model).layout.grid:
            tell([Message("The lesson does not use your images. The report of a fit shows their eigen-images.")])
    tell([Message("Wrote {path}. Open it in a browser.", path=output)])
