"""`eigenlens tutorial`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eigenlens._cli import flags
from eigenlens._cli.inputs import check_outputs, fitted, input_files, opened
from eigenlens._cli.terminal import tell
from eigenlens._errors import DataError
from eigenlens._prepare.options import DECLARED
from eigenlens._text.messages import Message

_SUFFIXES = (".html", ".htm")
_PIPED = "table.csv"


@flags.taking(keep=flags.keeping, prepare=flags.preparing, read=flags.reading)
def tutorial(
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE...]", help="Your own table, for the second part.")
    ] = None,
    output: Annotated[Path, Option("-o", "--output", help="The .html file to write.")] = Path(
        "eigenlens-tutorial.html"
    ),
    *,
    keep: flags.Values,
    prepare: flags.Values,
    read: flags.Values,
) -> None:
    """Write a first lesson on PCA, on built-in data or on your own."""
    from eigenlens._model.call import Call
    from eigenlens._report.tutorial import write_tutorial
    from eigenlens._views.headline import doubts
    from eigenlens._views.summary import doubt_lines

    options = {name: value for name, value in prepare.items() if value != DECLARED[name].default} | _switched_on(keep)
    if not files:
        if options or _switched_on(read):
            raise DataError("Those flags say how to fit a table, so they need a FILE.")
        check_outputs([(output, _SUFFIXES)], [])
        write_tutorial(None, output)
    else:
        with opened(files, read) as source:
            check_outputs([(output, _SUFFIXES)], [*input_files(source, prepare), keep.get("align_to")])
            paths = [_PIPED if name == "-" else name for name in files]
            call = Call.of_files(paths, _switched_on(read), options).source
            if "-" in files:
                call += f"  # first save what you piped in as {_PIPED}"
            model = fitted(source, prepare, keep)
            write_tutorial(model, output, call)
        tell(doubt_lines(doubts(model)))
    tell([Message("Wrote {path}. Open it in a browser.", path=output)])


def _switched_on(values: flags.Values) -> flags.Values:
    return {name: value for name, value in values.items() if value is not False}
