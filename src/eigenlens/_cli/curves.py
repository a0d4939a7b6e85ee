"""Commands for curves and other dated tables."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import eigenlens as el
from eigenlens._cli import flags
from eigenlens._cli.inputs import check_outputs, input_files, opened
from eigenlens._cli.terminal import show, show_paragraph, show_table
from eigenlens._text.messages import Message, sentences
from eigenlens._text.wording import percent, printable, rounded, shown_label

AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else.")]
_EXPOSURES = "Profit from a rise of 1 in each column, such as 2Y=-1,5Y=2."
_PARTS = ("shares", "directions", "drift", "residuals", "z_scores")


@flags.taking(prepare=flags.preparing, read=flags.reading)
def rolling(
    files: flags.Files,
    window: Annotated[int, Option(help="Rows in each window.")],
    n_components: Annotated[int, Option("-k", "--n-components", help="How many components to follow.")] = 3,
    expanding: Annotated[
        bool, Option("--expanding", help="Keep all earlier rows; --window is the first length.")
    ] = False,
    halflife: Annotated[float | None, Option(help="Halve a row's weight every so many rows.")] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", help="A workbook with a sheet for each result, or one wide table.")
    ] = None,
    *,
    prepare: flags.Values,
    read: flags.Values,
) -> None:
    """Follow the components through time, and see which columns are rich or cheap."""
    import pandas as pd

    from eigenlens._cli.writers import TABLE_SUFFIXES, write_frames
    from eigenlens._output import replacing
    from eigenlens._report.sheets import notes_sheet, write_sheets

    with opened(files, read) as source:
        check_outputs([(output, TABLE_SUFFIXES)], input_files(source, prepare))
        result = el.rolling(source, window, n_components, expanding=expanding, halflife=halflife, **prepare)
    if output and output.suffix.lower() == ".xlsx":
        with replacing(output, source.paths) as draft:
            write_sheets(
                draft, {part: [getattr(result, part)] for part in _PARTS} | {"notes": [notes_sheet(result.notes)]}
            )
    elif output:
        parts = {"share": result.shares, "drift": result.drift, "residual": result.residuals, "z": result.z_scores}
        write_frames(
            [pd.concat([part.add_prefix(f"{name} ") for name, part in parts.items()], axis=1, sort=False)],
            output,
            source.paths,
        )

    first, last = (printable(shown_label(label)) for label in result.shares.index[[0, -1]])
    template = "{count:count} windows of {basis}, ending from {first} to {last}."
    show(f"{Message(template, count=len(result.shares), basis=result.basis, first=first, last=last)}\n")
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
        template = (
            "{date} against the window before it. A yield with a high residual is cheap, and with a low one is rich."
        )
        if prepare.get("changes"):
            template = (
                "{date} against the window before it. A yield with a high residual cheapened, and with a low one"
                " richened."
            )
        show_paragraph(Message(template, date=last))
        show_table(
            pd.DataFrame({"residual": result.residuals.iloc[-1], "z-score": result.z_scores.iloc[-1]}), ["+.4g", "+.2f"]
        )
    show("\n" + "\n".join(printable(note) for note in result.notes if note.code not in ("basis", "index", "changes")))


def hedge(
    model: flags.ModelFile,
    target: Annotated[str, Option(help="The column that is held.")],
    using: Annotated[list[str], Option(help="The columns to hedge with, one for each component to cancel.")],
    as_json: AsJson = False,
) -> None:
    """Weights that make a position neutral to the first components."""
    from eigenlens._model.model import fit_of
    from eigenlens._prepare.maturities import SHAPE_NAMES

    loaded = el.load(model)
    weights, shapes = el.hedge(loaded, target, using[0] if len(using) == 1 else using), fit_of(loaded).shapes
    names = [
        Message("PC{number} ({shape})" if shape else "PC{number}", number=k + 1, shape=SHAPE_NAMES.get(shape))
        for k, shape in enumerate(shapes)
    ]
    count = len(weights) - 1
    still = [name for name, shape in zip(names[count:], shapes[count:], strict=True) if shape]
    template = "The position is neutral to {hedged:list}."
    if still:
        template = "The position is neutral to {hedged:list}, but not to {still:list}."
    conclusion = Message(template, hedged=names[:count], still=still)
    _show_result(weights.to_frame(), weights.attrs, as_json, "+.3f", conclusion)


def risk(
    model: flags.ModelFile,
    exposures: Annotated[list[str], Option(help=_EXPOSURES)],
    n_components: Annotated[int | None, Option("-k", "--n-components", help="How many components to list.")] = None,
    as_json: AsJson = False,
) -> None:
    """Split a portfolio's variance among the components."""
    table = el.risk(el.load(model), flags.amounts(exposures, "--exposures") or {}, n_components)
    explained, deviation = percent(table["share"].iloc[:-1].sum()), rounded(table["variance"].sum() ** 0.5, 4)
    _show_result(
        table if as_json else table.rename(index={"remainder": str(Message("remainder"))}),
        table.attrs,
        as_json,
        [".4g", ".1%"],
        Message(
            "The components explain {share} of the portfolio's variance. Its standard deviation is {deviation}.",
            share=explained,
            deviation=deviation,
        ),
    )


def shock(
    model: flags.ModelFile,
    components: Annotated[flags.List, Option(help="Standard deviations, such as PC1=2,slope=-1.")] = None,
    given: Annotated[flags.List, Option(help="Moves of some columns, such as 10Y=0.25.")] = None,
    exposures: Annotated[flags.List, Option(help=_EXPOSURES)] = None,
    as_json: AsJson = False,
) -> None:
    """The move of every column in a scenario, and the profit or loss."""
    table = el.shock(
        el.load(model),
        flags.amounts(components, "--components"),
        given=flags.amounts(given, "--given"),
        exposures=flags.amounts(exposures, "--exposures"),
    )
    _show_result(
        table,
        table.attrs,
        as_json,
        "+.4g",
        Message("Profit and loss: {total:+,.6g}.", total=table["pnl"].sum()) if exposures else None,
    )


def _show_result(frame: Any, about: Any, as_json: bool, formats: str | list[str], conclusion: Message | None) -> None:
    if as_json:
        print(json.dumps({"basis": about["basis"], **frame.rename(index=str).to_dict()}))
        return
    show_table(frame, formats)
    show_paragraph(sentences(conclusion, *about["notes"]))
