"""`eigenlens rolling`."""

import math
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import eigenlens as el
from eigenlens._cli import flags
from eigenlens._cli.inputs import check_outputs, input_files, opened
from eigenlens._cli.terminal import show, show_paragraph, show_table
from eigenlens._errors import DataError
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import printable, shown_label

_PARTS = ("shares", "directions", "drift", "residuals", "z_scores", "actual", "fitted")


@flags.taking(options=flags.in_windows, read=flags.reading)
def rolling(
    files: flags.Files,
    window: Annotated[int, Option(help="Rows in each window.")],
    n_components: Annotated[int, Option("-k", "--n-components", help="How many components to follow.")] = 3,
    expanding: Annotated[
        bool, Option("--expanding", help="Keep all earlier rows; --window is the first length.")
    ] = False,
    output: Annotated[
        Path | None, Option("-o", "--output", help="A workbook with a sheet for each result, or one wide table.")
    ] = None,
    *,
    options: flags.Values,
    read: flags.Values,
) -> None:
    """Follow the components through time, and see which columns are rich or cheap."""
    import pandas as pd

    from eigenlens._analysis.rolling.rolling import basis_of
    from eigenlens._export.excel_writer import notes_sheet, write_sheets
    from eigenlens._export.row_writers import TABLE_SUFFIXES, write_frames
    from eigenlens._output import replacing

    with opened(files, read) as source:
        check_outputs([(output, TABLE_SUFFIXES)], input_files(source, options))
        result = el.rolling(source, window, n_components, expanding=expanding, **options)
    if output and output.suffix.lower() == ".xlsx":
        with replacing(output, source.paths) as draft:
            write_sheets(
                draft, {part: [getattr(result, part)] for part in _PARTS} | {"notes": [notes_sheet(result.notes)]}
            )
    elif output:
        if not (result.shares.index.is_unique and result.residuals.index.is_unique):
            raise DataError("The rows' labels repeat, so the results cannot share one table. Write an .xlsx file.")
        parts = {"share": result.shares, "drift": result.drift, "residual": result.residuals, "z": result.z_scores}
        write_frames(
            [pd.concat([part.add_prefix(f"{name} ") for name, part in parts.items()], axis=1, sort=False)],
            output,
            source.paths,
        )

    first, last = (printable(shown_label(label)) for label in result.shares.index[[0, -1]])
    template = "{count:count} windows of {basis}, ending from {first} to {last}."
    show(f"{Message(template, count=len(result.shares), basis=basis_of(result), first=first, last=last)}\n")
    show_table(
        pd.DataFrame(
            {
                "latest share": result.shares.iloc[-1],
                "lowest": result.shares.min(),
                "highest": result.shares.max(),
                "largest turn (degrees)": result.drift.max(),
            }
        ),
        [".1%"] * 3 + [".1f"],
    )
    if len(result.residuals):
        _show_latest(result)
    show("\n" + "\n".join(printable(note) for note in result.notes if note.code not in ("basis", "index", "changes")))


def _show_latest(result: Any) -> None:
    import pandas as pd

    from eigenlens._analysis.rolling.rolling import yields_of
    from eigenlens._prepare.columns.maturities import BP_IN_PERCENT
    from eigenlens._views.shared.units import BP_REMARK

    yields, residuals = yields_of(result), result.residuals.iloc[-1]
    latest = pd.DataFrame({"actual": result.actual.iloc[-1], "fitted": result.fitted.iloc[-1], "residual": residuals})
    formats, in_bp = [".4g", ".4g", "+.4g"], yields is not None and yields.in_percent
    if yields is not None and in_bp:
        small = list(latest) if yields.changes else ["residual"]
        latest[small] *= BP_IN_PERCENT
        formats = ["+z.1f" if name in small else ".3f" for name in latest]
        latest = latest.rename(columns={name: f"{name}, bp" for name in small})
    latest["z-score"] = result.z_scores.iloc[-1]
    heading = Message("{date} against the window before it.", date=printable(shown_label(residuals.name)))
    show_paragraph(sentences(heading, None if yields is None else yields.reading, BP_REMARK if in_bp else None))
    verdicts = None
    if yields is not None:
        verdicts = ["" if math.isnan(z) else str(yields.verdicts[int(z > 0)]) for z in latest["z-score"]]
    show_table(latest, [*formats, "+z.2f"], gap="", words=verdicts)
