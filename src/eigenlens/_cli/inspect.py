"""`eigenlens inspect`."""

import json
from typing import Annotated

from typer import Option

import eigenlens as el
from eigenlens._cli import flags
from eigenlens._cli.inputs import opened, with_model_loaded
from eigenlens._cli.terminal import show
from eigenlens._text.languages import ENGLISH, speaking


@flags.taking(options=flags.fitting, read=flags.reading)
def inspect(
    files: flags.Files,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every column.")] = False,
    *,
    options: flags.Values,
    read: flags.Values,
) -> None:
    """Show the table as it is read, and any doubts about it, without a fit."""
    from eigenlens._model.inspect import as_dict
    from eigenlens._prepare.checks.run import refuse_doubts

    with opened(files, read) as source:
        found = el.inspect(
            source, **{name: value for name, value in with_model_loaded(options).items() if name != "strict"}
        )
    if as_json:
        with speaking(ENGLISH):
            print(json.dumps(as_dict(found)))
    else:
        show(str(found))
    if options.get("strict"):
        if found.error is not None:
            raise found.error
        refuse_doubts(found.notes)
