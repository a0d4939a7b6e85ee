"""`eigenlens inspect`."""

import json
import math
from typing import Annotated, Any

from typer import Option

from eigenlens._cli import flags
from eigenlens._cli.inputs import opened
from eigenlens._cli.terminal import show
from eigenlens._text.languages import ENGLISH, speaking
from eigenlens._text.messages import Message
from eigenlens._text.wording import aligned, clipped, printable

_MOST_COLUMNS, _LONGEST_NAME = 60, 30


@flags.taking(prepare=flags.preparing, read=flags.reading)
def inspect(
    files: flags.Files,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every column.")] = False,
    *,
    prepare: flags.Values,
    read: flags.Values,
) -> None:
    """Show the table as it is read, and any doubts about it, without a fit."""
    from eigenlens._prepare.doubts.rules import refuse_doubts
    from eigenlens._prepare.options import checked_options
    from eigenlens._views.inspection import inspection

    options = checked_options(prepare, "inspect")
    with opened(files, read) as source:
        found = inspection(source, options)
    if as_json:
        with speaking(ENGLISH):
            print(json.dumps(_as_dict(found)))
    else:
        show("\n\n".join("\n".join(lines) for lines in _blocks(found) if lines))
    if options["strict"]:
        if found.error is not None:
            raise found.error
        refuse_doubts(found.notes)


def _blocks(found: Any) -> list[list[str]]:
    from eigenlens._views.summary import doubt_lines

    size = "{origin}: {rows:# row|# rows} x {columns:# column|# columns}."
    if found.lines:
        size = "{origin}: {rows:# row|# rows} x {columns:# column|# columns}, in lines {first:count} to {last:count}."
    first, last = found.lines or (0, 0)
    counts = {"rows": found.n_rows, "columns": len(found.columns), "first": first, "last": last}
    rows = [
        [
            clipped(column.label, _LONGEST_NAME),
            str(column.role),
            str(column.kind),
            "?" if column.gaps is None else f"{column.gaps:,}",
            str(column.range),
        ]
        for column in found.columns[:_MOST_COLUMNS]
    ]
    header = Message("column"), Message("role"), Message("type"), Message("gaps"), Message("range")
    table = aligned([list(map(str, header)), *rows], to_the_left=(0, 1, 2, 4))
    if len(found.columns) > len(rows):
        table.append(
            str(Message("... and {more:count} more; --json lists them all", more=len(found.columns) - len(rows)))
        )
    return [
        [] if found.error is None else str(Message("A fit would stop here. {error}", error=found.error)).split("\n"),
        doubt_lines(note for note in found.notes if note.fix),
        [str(Message(size, origin=found.origin, **counts))],
        table,
        [printable(note) for note in found.notes if not note.fix],
    ]


def _as_dict(found: Any) -> dict[str, Any]:
    def numbers(extremes: tuple[float, float] | None) -> list[float | None]:
        return [end if math.isfinite(end) else None for end in extremes or (math.nan, math.nan)]

    columns = [
        {"name": str(column.name), "role": str(column.role), "type": str(column.kind), "gaps": column.gaps}
        | dict(zip(("min", "max"), numbers(column.extremes), strict=True))
        for column in found.columns
    ]
    return {
        "n_rows": found.n_rows,
        "lines": found.lines,
        "columns": columns,
        "notes": [{"code": note.code, "message": note.message, "fix": note.fix} for note in found.notes],
        "error": found.error and {"message": str(found.error), "fix": found.error.fix},
    }
